package dev.gemel.postgres.snapshot;

import dev.gemel.core.error.GemelException;
import dev.gemel.core.setup.CopyProgress;
import dev.gemel.postgres.connect.Session;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One attempt to copy a snapshot into a target that nobody else writes. It knows nothing of twins. */
public final class FirstCopy implements AutoCloseable {
    /** What the target's sessions need. Commits need no flush: the one that ends set-up flushes them all. */
    public static final Map<String, String> SETTINGS = Map.of(
            "session_replication_role", "replica",
            "check_function_bodies", "off",
            "xmloption", "content",
            "synchronous_commit", "off");

    private final ExportedSnapshot source;

    private final CopyProgress progress;
    private final Session session;
    private final SourceWatch watch;
    private final RowCopy rows;
    private final Finishing finishing;
    private Runnable lastOfAll = () -> {};

    /**
     * What to copy.
     *
     * @param relids the source's tables whose rows are copied
     * @param withSchema false if the target has the tables already, with no rows
     * @param holdSchema whether the source's tables stay locked against schema changes until the snapshot closes
     * @param guard called in each transaction that creates tables on the target, before it commits
     */
    public record Scope(List<String> relids, boolean withSchema, boolean holdSchema, Consumer<Session> guard) {}

    /** The target's sessions must have the {@link #SETTINGS}. */
    public FirstCopy(ExportedSnapshot source, Supplier<Session> target, CopyProgress progress) {
        this.source = source;

        this.progress = progress;
        this.session = target.get();
        this.watch = new SourceWatch(source);
        this.rows = new RowCopy(source, target, progress);
        this.finishing = new Finishing(target);
    }

    /** Fails as BUSY if a schema change on the source spoiled the snapshot. */
    public void copy(Scope scope) {
        try {
            progress.report(CopyProgress.Phase.SCHEMA);
            List<SourceTable> tables = SourceTable.read(source.session(), scope.relids());

            List<SequenceValue> sequences = readSequences();
            if (scope.withSchema()) {
                copyAll(tables, sequences, scope);
            } else {
                hold(tables, scope);
                copyRows(tables, sequences, scope);
                finishing.analyze(tables);
            }
            Finishing.refreshViews(source.session(), session);
        } catch (GemelException e) {

            throw e.isTransient() ? e : watch.spoiledOr(e);
        }
    }

    /** Creates the users' event triggers, which would fire for any DDL that the caller still had to do. */
    public void finish() {
        lastOfAll.run();
    }

    private void hold(List<SourceTable> tables, Scope scope) {
        if (scope.holdSchema()) {
            watch.hold(tables);
        }
    }

    private List<SequenceValue> readSequences() {
        try (Session reader = source.connector().open("snapshot")) {
            return SequenceValue.read(reader);
        }
    }

    private void copyRows(List<SourceTable> tables, List<SequenceValue> sequences, Scope scope) {
        rows.copy(tables, session, scope.holdSchema(), (writer, table) -> {});
        watch.requireSameTypes();
        SequenceValue.write(session, sequences);
        rows.report(CopyProgress.Phase.INDEXES);
    }

    private void copyAll(List<SourceTable> tables, List<SequenceValue> sequences, Scope scope) {
        SchemaRestore restore = new SchemaRestore(source.session(), session);
        restore.copySchemas();
        if (!UserObjects.needDump(source.session())) {
            return;
        }
        Dump dump = Dump.of(source);
        hold(tables, scope);
        watch.requireSameDefinitions();

        restore.prepare(dump.all());
        restore.apply(dump.groundwork(), scope.guard());
        UserObjects.emptyExtensionTables(session, tables);
        copyRows(tables, sequences, scope);

        List<DumpEntry> rest = finishing.buildIndexes(dump.fittings(), restore);
        finishing.analyze(tables);
        restore.apply(rest, scope.guard());
        restore.apply(dump.privileges(), unused -> {});
        restore.copySchemas();
        lastOfAll = () -> restore.apply(dump.eventTriggers(), unused -> {});
    }

    @Override
    public void close() {
        session.close();
    }
}
