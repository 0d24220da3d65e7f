package dev.gemel.postgres.apply;

import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Trust;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.schema.LocalHistory;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the table that a source's rows belong in, and remembers it for as long as the schema stays. */
final class Tables {
    private static final int MOST_REMEMBERED = 20_000;

    private final PostgresTable.Sidecars sidecars;
    private final Session session;
    private final LocalHistory history;
    private final Map<Question, Optional<PostgresTable>> answers = new HashMap<>();
    private final Set<PostgresTable> used = new HashSet<>();
    private long version = Long.MIN_VALUE;

    /** The mark matters only while there are schema changes that it does not cover. */
    private record Question(Table source, @Nullable Mark seen) {}

    Tables(PostgresTable.Sidecars sidecars, LocalHistory history) {
        this.sidecars = sidecars;
        this.history = history;
        session = sidecars.session().plain();
    }

    /** Starts a transaction, given the schema's version as it is now. */
    void begin(long current) {
        used.clear();
        if (current != version || answers.size() > MOST_REMEMBERED) {
            history.refresh();
            answers.clear();
            version = current;
        }
    }

    /** Fails as BUSY if local DDL has got in between looking a table up and locking it. */
    void validate(long current) {
        if (current != version) {
            for (PostgresTable table : used) {
                Layout layout = table.layout();
                if (!Layout.load(session, layout.relid()).equals(Optional.of(layout))) {
                    throw sidecars.session().changed(layout);
                }
            }
        }
    }

    /** After this transaction has changed the schema. */
    void forget() {
        used.clear();
        answers.clear();
        sidecars.session().forgetWriters();
    }

    /** After a failure, whose cause may be anything that was remembered. */
    void distrust() {
        version = Long.MIN_VALUE;
    }

    Optional<PostgresTable> find(Table source, Mark seen) {
        Optional<PostgresTable> table = answers.computeIfAbsent(
                new Question(source, history.anyUnseen(seen) ? seen : null), _question -> locate(source, seen));
        table.ifPresent(used::add);
        return table;
    }

    private Optional<PostgresTable> locate(Table source, Mark seen) {
        Optional<LocalHistory.Located> located = history.locate(source, seen);
        if (located.map(LocalHistory.Located::unknownColumns)
                .orElseGet(() -> !history.wasDropped(source.name(), seen))) {
            sidecars.rechecks().schema();
        }
        // A one-way subscriber that lacks a column must stop, since no comparison of schemas would tell.
        return located.filter(at -> sidecars.local().matter() || !at.unknownColumns())
                .flatMap(at -> Layout.load(session, at.relid()).map(layout -> {
                    Projection projection = Projection.of(source, at.columns(), layout);
                    return new PostgresTable(
                            sidecars,
                            layout,
                            projection,
                            history.anyUnseen(seen),
                            doubt(at, layout, projection),
                            history.rewriteMicros(at.relid()));
                }));
    }

    /**
     * The source will replay this node's DDL on its own rows, and so gets them right; but a reload replaces the rows
     * that it cannot tell by a key, and then only this node has them.
     */
    private static @Nullable Trust doubt(LocalHistory.Located at, Layout layout, Projection projection) {
        Table shape = projection.shape();
        if (at.reloaded() && shape.keyless() && !projection.keyLost()) {
            return Trust.THIS_NODE;
        }
        boolean defaulted = layout.stored().stream()
                .anyMatch(column -> column.hasDefault()
                        && column.missingValue() == null
                        && !shape.columns().contains(column.name()));
        return at.rewritten() || projection.keyLost() || (at.altered() && defaulted) ? Trust.THE_TWIN : null;
    }
}
