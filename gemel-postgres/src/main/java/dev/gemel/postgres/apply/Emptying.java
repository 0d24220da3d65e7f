package dev.gemel.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Trust;
import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.connect.Sql;
import java.util.List;
import java.util.Optional;

/** Empties tables for a TRUNCATE or a reload, but for the local writes that stand against it. */
final class Emptying {
    private final PostgresTable.Sidecars sidecars;
    private final ApplySession session;
    private final String source;

    Emptying(PostgresTable.Sidecars sidecars, String source) {
        this.sidecars = sidecars;
        this.source = source;
        session = sidecars.session();
    }

    void truncate(List<Layout> tables, boolean restartKeys, Mark seen, long survivorsAfterMicros) {
        lock(tables);
        List<Layout> contested = tables.stream()
                .filter(table -> exists(table, isUnseen(table, seen, Long.MIN_VALUE)))
                .toList();
        if (contested.isEmpty() && truncateAll(tables, restartKeys)) {
            return;
        }
        for (Layout table : tables) {
            String survives = "false";
            if (contested.contains(table)) {
                survives = isUnseen(table, seen, survivorsAfterMicros);
                logLosers(table, isUnseen(table, seen, Long.MIN_VALUE) + " AND NOT " + survives);
                sidecars.rechecks().table(table.relid(), Trust.THIS_NODE);
            }
            deleteAllBut(table, survives);
            sidecars.orphans().suspectAll(table, seen);
        }
    }

    /** Comes before DDL that rewrites the tables, and with them their rows' commit times. */
    void keepUnseen(List<Layout> tables, Mark seen) {
        List<Layout> keyed = tables.stream()
                .filter(table -> !table.key().isEmpty()
                        && session.plain()
                                .is("SELECT EXISTS (SELECT FROM gemel.replicated WHERE relid = ?::oid)", table.relid()))
                .toList();
        lock(keyed);
        keyed.forEach(table -> sidecars.tombstones().keepUnseen(table, seen));
    }

    /** Comes after the DDL. Rows with a kept time stay, since the reloaded rows do not have those writes. */
    void makeRoom(Layout table, Mark seen) {
        if (exists(table, "true")) {
            String kept = sidecars.tombstones().isKept(table, seen, Long.MIN_VALUE);
            if (exists(table, kept) || !truncateAll(List.of(table), false)) {
                deleteAllBut(table, kept);
            }
        }
    }

    private void lock(List<Layout> tables) {
        if (!tables.isEmpty()) {
            session.execute(Optional.empty(), "LOCK TABLE " + names(tables) + " IN ACCESS EXCLUSIVE MODE");
        }
    }

    private String isUnseen(Layout table, Mark seen, long afterMicros) {
        return "(" + sidecars.local().isUnseen("t.xmin", seen, afterMicros) + " OR "
                + sidecars.tombstones().isKept(table, seen, afterMicros) + ")";
    }

    private boolean exists(Layout table, String condition) {
        return !session.planning(ApplySession.Plans.FREELY)
                .queryOnce("SELECT FROM " + table.only() + " t WHERE " + condition + " LIMIT 1", _row -> true)
                .isEmpty();
    }

    /** Fails where a table that is not among them refers to one, or where one role cannot truncate them all. */
    private boolean truncateAll(List<Layout> tables, boolean restartKeys) {
        List<String> writers = tables.stream()
                .flatMap(table -> session.writer(table, table.columns().size()).stream())
                .distinct()
                .toList();
        try {
            if (writers.size() <= 1) {
                session.attempt(() -> session.execute(
                        writers.stream().findFirst(),
                        "TRUNCATE " + names(tables) + (restartKeys ? " RESTART IDENTITY" : "")));
            }
            return writers.size() <= 1;
        } catch (GemelException failure) {
            if (failure.isTransient()) {
                throw failure;
            }
            return false;
        }
    }

    private void logLosers(Layout table, String loses) {
        Table shape = Projection.own(table).shape();
        session.execute(
                Optional.empty(),
                ConflictWriter.INSERT + "SELECT "
                        + String.join(
                                ", ",
                                Sql.literal(Conflict.Kind.TRUNCATE.label()),
                                Sql.literal(table.name().schema()),
                                Sql.literal(table.name().name()),
                                json(table, shape.keyColumns()),
                                Sql.literal(source),
                                Sql.literal(session.plain().node()),
                                json(table, shape.columns()),
                                "NULL",
                                Sql.literal(source + " truncated the table"))
                        + " FROM " + table.only() + " t WHERE " + loses);
    }

    private static String json(Layout table, List<String> columns) {
        return "json_object("
                + Statements.array(columns.stream().map(Sql::literal).toList()) + ", "
                + Statements.array(columns.stream()
                        .map(column -> table.stored(column).orElseThrow().text())
                        .toList()) + ")";
    }

    /** The table's owner may have to do the deleting, and cannot read tombstones; so the survivors are listed first. */
    private void deleteAllBut(Layout table, String survives) {
        session.execute(
                Optional.empty(),
                "CREATE TEMP TABLE gemel_survivor AS SELECT t.ctid AS tid FROM " + table.only() + " t WHERE " + survives
                        + "; GRANT SELECT ON pg_temp.gemel_survivor TO PUBLIC");
        session.execute(
                session.writer(table, table.columns().size()),
                "DELETE FROM " + table.only()
                        + " t WHERE NOT EXISTS (SELECT FROM pg_temp.gemel_survivor s WHERE s.tid = t.ctid)");
        session.execute(Optional.empty(), "DROP TABLE pg_temp.gemel_survivor");
    }

    private static String names(List<Layout> tables) {
        return tables.stream().map(Layout::only).collect(joining(", "));
    }
}
