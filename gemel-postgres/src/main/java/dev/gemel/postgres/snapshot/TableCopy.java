package dev.gemel.postgres.snapshot;

import dev.gemel.core.change.TableName;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.setup.CopyProgress;
import dev.gemel.core.topology.Subscription;
import dev.gemel.postgres.connect.Session;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One attempt to fill some tables of a one-way subscriber. Each goes live as soon as it is whole. */
public final class TableCopy implements AutoCloseable {
    final ExportedSnapshot source;
    final Session session;
    final CopyRecord record;
    final SourceWatch watch;
    final Finishing finishing;
    final CopyProgress progress;

    private final RowCopy rows;
    private final boolean holdSchema;

    /** The target's sessions must have the {@link FirstCopy#SETTINGS}. */
    public TableCopy(
            ExportedSnapshot source,
            Supplier<Session> target,
            Subscription subscription,
            boolean holdSchema,
            CopyProgress progress) {
        this.source = source;
        this.session = target.get();
        this.record = new CopyRecord(session, subscription);
        this.watch = new SourceWatch(source);
        this.finishing = new Finishing(target);
        this.progress = progress;
        this.rows = new RowCopy(source, target, progress);
        this.holdSchema = holdSchema;
    }

    /** Fails as BUSY if a schema change on the source spoiled the snapshot, whatever failure that led to. */
    public void attempt(Runnable work) {
        try {
            work.run();
        } catch (GemelException e) {
            throw e.isTransient() ? e : watch.spoiledOr(e);
        }
    }

    /** The tables whose rows a snapshot of the whole database has. */
    public static List<TableName> replicated(ExportedSnapshot source) {
        return source.session().query("SELECT schema, name FROM gemel.replicated", CopyRecord::tableName);
    }

    List<SourceTable> read(Collection<TableName> tables) {
        return SourceTable.read(source.session(), Wiping.relids(source.session(), tables));
    }

    void hold(List<SourceTable> tables) {
        if (holdSchema) {
            watch.hold(tables);
        }
    }

    /** Replaces the tables' rows. {@code fitting} follows each table's last row, in the transaction that makes it live. */
    void fill(List<SourceTable> tables, BiConsumer<Session, TableName> fitting) {
        List<TableName> names = tables.stream().map(SourceTable::name).toList();
        List<String> relids = Wiping.relids(session, names);
        Map<TableName, SourceTable> present = new HashMap<>();
        SourceTable.read(session, relids).forEach(table -> present.put(table.name(), table));
        Wiping.empty(session, relids);
        try {
            rows.copy(
                    tables.stream()
                            .map(table -> table.into(present.getOrDefault(table.name(), table)))
                            .toList(),
                    session,
                    holdSchema,
                    (writer, table) -> writer.inTransaction(() -> {
                        fitting.accept(writer, table.name());
                        record.setLive(writer, table.name(), true);
                    }));
        } catch (GemelException e) {
            if (e.kind() != GemelException.Kind.UNAVAILABLE) {
                requireSameTypes(names);
            }
            throw e;
        }
        requireSameTypes(names);
        rows.report(CopyProgress.Phase.INDEXES);
    }

    private void requireSameTypes(List<TableName> copied) {
        try {
            watch.requireSameTypes();
        } catch (GemelException e) {
            copied.forEach(table -> record.setLive(session, table, false));
            throw e;
        }
    }

    void copySequences(Predicate<TableName> wanted) {
        try (Session reader = source.connector().open("snapshot")) {
            SequenceValue.write(
                    session,
                    SequenceValue.read(reader).stream()
                            .filter(value -> wanted.test(value.name()))
                            .toList());
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
