package dev.gemel.core.notify;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Node;
import dev.gemel.core.engine.RowReader;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.tail.Event;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A notification's row condition, which its node evaluates, many rows at a time. */
final class Condition implements AutoCloseable {
    private final Node node;
    private final String where;
    private @Nullable RowReader reader;

    /** Rows of one table, and the number of the event that each belongs to. */
    private record Versions(List<Row> rows, List<Integer> events) {}

    Condition(Node node, String where) {
        this.node = node;
        this.where = where;
    }

    /** The events whose old or new row meets it, and those that cannot be judged. */
    List<Event> meeting(List<Event> events) {
        BitSet kept = new BitSet();
        Map<Table, Versions> tables = new HashMap<>();
        for (int i = 0; i < events.size(); i++) {
            Event event = events.get(i);
            Table table = event.table();
            List<Row> rows = table == null ? List.of() : wholeRows(event, table);
            kept.set(i, rows.isEmpty());
            for (Row row : rows) {
                Versions versions =
                        tables.computeIfAbsent(table, first -> new Versions(new ArrayList<>(), new ArrayList<>()));
                versions.rows().add(row);
                versions.events().add(i);
            }
        }
        tables.forEach((table, versions) -> {
            BitSet failing = failing(table, versions.rows());
            IntStream.range(0, versions.rows().size())
                    .filter(i -> !failing.get(i))
                    .forEach(i -> kept.set(versions.events().get(i)));
        });
        return kept.stream().mapToObj(events::get).toList();
    }

    /** A table is logged with its key only until the condition is set up. */
    private static List<Row> wholeRows(Event event, Table table) {
        return Stream.of(table.keyless() ? event.before() : null, event.after())
                .filter(Objects::nonNull)
                .filter(Row::isWhole)
                .toList();
    }

    private BitSet failing(Table table, List<Row> rows) {
        try {
            return ask(table, rows);
        } catch (GemelException failure) {
            // A supervisor would take BUSY for another process's lock.
            throw failure.isTransient()
                    ? new GemelException(
                            GemelException.Kind.UNAVAILABLE, failure.getMessage(), failure.remedy(), failure)
                    : new GemelException(
                            GemelException.Kind.REFUSED,
                            "its condition fails on a row of " + table.name() + ": " + failure.getMessage(),
                            "Correct `where`, and restart Gemel. The changes are kept.",
                            failure);
        }
    }

    /** The node ends a connection that has been idle, which is no failure. */
    private BitSet ask(Table table, List<Row> rows) {
        if (reader != null) {
            try {
                return reader.failing(table, rows, where);
            } catch (GemelException failure) {
                if (failure.kind() != GemelException.Kind.UNAVAILABLE) {
                    throw failure;
                }
                close();
            }
        }
        reader = node.openRowReader();
        return reader.failing(table, rows, where);
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
