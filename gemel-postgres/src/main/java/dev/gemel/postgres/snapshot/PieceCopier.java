package dev.gemel.postgres.snapshot;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.articles.FilterFailure;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.RunAs;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Copies pieces of tables, each in a transaction of its own on both nodes. */
final class PieceCopier implements Workers.Worker<RowCopy.Piece> {
    private static final String STAGE = "pg_temp.gemel_stage";

    /** Frozen rows spare the index build from writing every page a second time. */
    private static final int WORTH_FREEZING_PAGES = 128;

    /** Whether a table is so new that emptying it loses nothing, fires only the fence, and is heard of by no one. */
    private static final String BARE = """
        SELECT relkind = 'r' AND NOT relhasindex AND pg_relation_size(oid) = 0
            AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgfoid IS DISTINCT FROM to_regproc('gemel.fence_rows'))
            AND pg_has_role(relowner, 'USAGE') AND has_table_privilege(oid, 'TRUNCATE')
            AND NOT EXISTS (SELECT FROM pg_publication_rel WHERE prrelid = c.oid)
        FROM pg_class c WHERE oid = ?::regclass""";

    private final ExportedSnapshot snapshot;
    private final boolean held;
    private final Session source;
    private final Session target;
    private final LongConsumer counter;
    private final BiConsumer<Session, SourceTable> copied;

    /** Takes over the target's session. If the tables are {@code held}, it reads in the snapshot's own. */
    PieceCopier(
            ExportedSnapshot snapshot,
            boolean held,
            Session target,
            LongConsumer counter,
            BiConsumer<Session, SourceTable> copied) {
        this.copied = copied;
        this.snapshot = snapshot;
        this.held = held;
        this.target = target;
        this.counter = counter;
        try {
            this.source = held ? snapshot.session() : snapshot.connector().open("snapshot");
        } catch (RuntimeException e) {
            target.close();
            throw e;
        }
    }

    @Override
    public void work(RowCopy.Piece piece) {
        SourceTable table = piece.table();
        try {
            if (!held) {
                snapshot.enter(source, table.needsReader());
                SourceWatch.lockUnchanged(source, table);
            }
            target.begin();
            EagerTriggers.without(
                    target,
                    Sql.name(table.name()),
                    () -> piece.writer()
                            .ifPresentOrElse(role -> copyAs(role, table), () -> copy(table, piece.condition())));
            target.commit();
            copied.accept(target, table);
        } catch (PostgresException e) {
            if (!table.filter().isEmpty() && !e.isTransient() && e.node().equals(source.node())) {
                throw FilterFailure.of(table.name(), e);
            }
            throw new GemelException(e.kind(), "copying table " + table.name() + ": " + e.getMessage(), e.remedy(), e);
        }
    }

    private void copy(SourceTable table, String condition) {
        Optional<String> reader = readerOf(table);
        String format = table.portable() && reader.isEmpty() ? "FORMAT binary" : "FORMAT text";
        boolean frozen =
                condition.isEmpty() && table.pages() >= WORTH_FREEZING_PAGES && target.is(BARE, Sql.name(table.name()));
        if (frozen) {
            // The server freezes only into a table that this transaction has made or emptied.
            target.execute("TRUNCATE ONLY " + Sql.name(table.name()));
        }
        stream(
                "COPY " + reader.map(table::selectionAs).orElse(table.selection(condition)) + " TO STDOUT (" + format
                        + ")",
                "COPY " + table.withColumns() + " FROM STDIN (" + format + (frozen ? ", FREEZE)" : ")"));
    }

    /** COPY cannot run inside a function, so the text goes to a table with no code, and the role takes it from there. */
    private void copyAs(String role, SourceTable table) {
        List<String> types = target.query("""
                SELECT format_type(atttypid, atttypmod) FROM unnest(?::name[]) WITH ORDINALITY c (attname, place)
                JOIN pg_attribute USING (attname) WHERE attrelid = ?::regclass ORDER BY place""", row -> row.getString(1), table.columns(), Sql.name(table.name()));
        target.execute("CREATE TABLE " + STAGE + " (" + list(types.size(), i -> "c" + i + " text")
                + "); GRANT SELECT ON " + STAGE + " TO " + Sql.name(role));
        stream(
                "COPY " + readerOf(table).map(table::selectionAs).orElse(table.selection("")) + " TO STDOUT",
                "COPY " + STAGE + " FROM STDIN");
        RunAs runAs = new RunAs(target);
        runAs.execute(
                role,
                "INSERT INTO " + table.withColumns() + " OVERRIDING SYSTEM VALUE SELECT "
                        + list(types.size(), i -> "c" + i + "::" + types.get(i)) + " FROM " + STAGE,
                // Users' functions often leave names to the path that their application has.
                Map.of("search_path", "pg_catalog, " + Sql.name(table.name().schema()) + ", public, pg_temp"));
        runAs.release();
        target.execute("DROP TABLE " + STAGE);
    }

    /** A filter takes a query, and planning one runs the code in a table's indexes and constraints. */
    private Optional<String> readerOf(SourceTable table) {
        return table.needsReader() ? new RunAs(source).writerOf(table.relid()) : Optional.empty();
    }

    private static String list(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(joining(", "));
    }

    /** Ends the source's transaction as soon as it can, to let go of the table's lock. */
    private void stream(String from, String into) {
        CopyStream.pass(source, from, target, into, counter);
        if (!held) {
            source.rollback();
        }
    }

    @Override
    public void abort() {
        if (!held) {
            source.abort();
        }
        target.abort();
    }

    @Override
    public void close() {
        if (!held) {
            source.close();
        }
        target.close();
    }
}
