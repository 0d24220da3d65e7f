package dev.gemel.postgres.schema;

import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import dev.gemel.postgres.schema.DdlEvent.Shape;
import dev.gemel.postgres.schema.DdlEvent.TableChange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The DDL that this node's users ran and that the twin may not have seen when it wrote. It is read once and then
 * answers from memory, until {@link #refresh} or until {@link #version} finds news.
 */
public final class LocalHistory {
    private final Session session;
    private @Nullable Memory memory;

    /**
     * Where the twin's table is today.
     *
     * @param columns today's name for each of the source's columns; empty if it is dropped or unknown
     * @param unknownColumns whether a column is missing that no local statement dropped
     * @param altered whether local DDL that the twin had not seen touched the table
     * @param rewritten whether such DDL rewrote or reloaded it, which gives all rows a new commit time
     * @param reloaded whether such DDL sent all its rows to the twin
     */
    public record Located(
            long relid,
            List<Optional<String>> columns,
            boolean unknownColumns,
            boolean altered,
            boolean rewritten,
            boolean reloaded) {}

    /** Settled statements are those that the twin ran too, so that its later rows already go by their outcome. */
    private record Memory(
            long version, List<LocalStatement> statements, Set<String> settled, Map<String, CommitTime> transactions) {}

    private record Stored(long place, String transaction, CommitTime time, String payload, boolean settled) {}

    private record Found(long relid, List<String> columns) {}

    public LocalHistory(Session session) {
        this.session = session;
    }

    /** A number that grows whenever local DDL commits, and at no other time. */
    public long version() {
        long version = session.number("SELECT gemel.schema_version()");
        if (memory != null && memory.version() != version) {
            memory = null;
        }
        return version;
    }

    /** Forgets what is in memory. Needed after a rollback. */
    public void refresh() {
        memory = null;
    }

    public boolean anyUnseen(Mark seen) {
        return unseen(seen).findAny().isPresent();
    }

    /** Finds the table that the twin meant; empty if it is dropped or unknown. */
    public Optional<Located> locate(Table source, Mark seen) {
        List<TableChange> trail = trail(source.name(), seen);
        Optional<Found> found;
        if (trail.isEmpty()) {
            found = lookUp("c.oid = to_regclass(?)", Sql.name(source.name()));
        } else if (trail.get(trail.size() - 1).after() == null) {
            found = Optional.empty();
        } else {
            found = lookUp("c.oid = ?::oid", trail.get(0).relid());
        }
        return found.map(table -> located(source, table, trail, seen));
    }

    /** Whether local DDL that the twin had not seen dropped the table, or took it out of replication. */
    public boolean wasDropped(TableName name, Mark seen) {
        return trail(name, seen).stream().anyMatch(change -> change.after() == null);
    }

    /** The commit times of the table's local rewrites that are still on record. */
    public Set<Long> rewriteMicros(long relid) {
        return memory().statements().stream()
                .filter(local -> local.tables().stream().anyMatch(table -> table.relid() == relid && table.rewritten()))
                .map(local -> local.time().micros())
                .collect(Collectors.toSet());
    }

    /** Deletes what the twin has seen. */
    public void purge(Mark seen) {
        Memory known = memory();
        Set<String> gone = known.transactions().entrySet().stream()
                .filter(transaction -> seen.covers(transaction.getValue()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        if (gone.isEmpty()) {
            return;
        }
        session.update("""
                WITH seen AS (SELECT unnest(?::text[])::xid8 AS transaction),
                     settled AS (DELETE FROM gemel.ddl_settled WHERE transaction IN (TABLE seen)),
                     gone AS (DELETE FROM gemel.ddl WHERE transaction IN (TABLE seen) RETURNING 1)
                UPDATE gemel.ddl_purged SET count = count + (SELECT count(*) FROM gone)""", List.copyOf(gone));
        known.transactions().keySet().removeAll(gone);
        known.statements().removeIf(local -> gone.contains(local.transaction()));
    }

    /** The statements, oldest first, that the twin had neither seen nor run itself. */
    List<LocalStatement> concurrent(Mark seen) {
        Set<String> settled = memory().settled();
        return unseen(seen).filter(local -> !settled.contains(local.key())).toList();
    }

    /** Notes, in the caller's transaction, that the twin has run this statement too or has overruled it. */
    void settle(LocalStatement local) {
        session.update(
                "INSERT INTO gemel.ddl_settled VALUES ('0/0'::pg_lsn + ?::numeric, ?::xid8) ON CONFLICT DO NOTHING",
                local.place(),
                local.transaction());
        memory().settled().add(local.key());
    }

    private Stream<LocalStatement> unseen(Mark seen) {
        return memory().statements().stream().filter(local -> !seen.covers(local.time()));
    }

    /** What became of the table that had this name. The first change finds it, and its OID follows it from there. */
    private List<TableChange> trail(TableName name, Mark seen) {
        List<TableChange> trail = new ArrayList<>();
        for (LocalStatement local : concurrent(seen)) {
            for (TableChange change : local.tables()) {
                if (change.before() != null
                        && (trail.isEmpty()
                                ? change.earliestName().equals(name)
                                : change.relid() == trail.get(0).relid())) {
                    trail.add(change);
                }
            }
        }
        return trail;
    }

    private Located located(Table source, Found table, List<TableChange> trail, Mark seen) {
        List<Optional<String>> columns = new ArrayList<>();
        boolean unknown = false;
        for (String column : source.columns()) {
            Optional<String> today = follow(column, trail);
            unknown |= today.isPresent() && !table.columns().contains(today.get());
            columns.add(today.filter(table.columns()::contains));
        }
        List<TableChange> changes = unseen(seen)
                .flatMap(local -> local.tables().stream())
                .filter(change -> change.relid() == table.relid())
                .toList();
        return new Located(
                table.relid(),
                columns,
                unknown,
                !changes.isEmpty(),
                changes.stream().anyMatch(TableChange::rewritten),
                changes.stream().anyMatch(change -> change.reload() != null));
    }

    private static Optional<String> follow(String column, List<TableChange> trail) {
        String name = column;
        for (TableChange change : trail) {
            Shape before = change.before();
            Shape after = change.after();
            int number = before == null ? -1 : before.columns().indexOf(name);
            if (number >= 0 && after != null) {
                name = after.columns().get(number);
                if (name == null) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(name);
    }

    private Optional<Found> lookUp(String condition, Object parameter) {
        return session.first("""
                SELECT c.oid, ARRAY(SELECT attname::text FROM pg_attribute
                                    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
                FROM pg_class c WHERE c.relkind = 'r' AND\s""" + condition, row -> new Found(row.getLong(1), Session.texts(row, 2)), parameter);
    }

    private Memory memory() {
        if (memory == null) {
            memory = read();
        }
        return memory;
    }

    private Memory read() {
        // Read first, so that DDL which commits in between makes it look older, and never newer, than it is.
        Memory read = new Memory(version(), new ArrayList<>(), new HashSet<>(), new HashMap<>());
        List<Stored> rows = session.query(
                """
                SELECT (place - '0/0')::bigint, transaction::text, coalesce(gemel.micros(c.timestamp), 0),
                       coalesce(c.roident <> 0, false), d.payload, s.place IS NOT NULL
                FROM gemel.ddl d LEFT JOIN gemel.ddl_settled s USING (place, transaction),
                     pg_xact_commit_timestamp_origin(d.xmin) c
                ORDER BY d.transaction, d.place""",
                row -> new Stored(
                        row.getLong(1),
                        row.getString(2),
                        new CommitTime(row.getLong(3), row.getBoolean(4)),
                        row.getString(5),
                        row.getBoolean(6)));
        RecipeWriter writer = new RecipeWriter();
        for (Stored row : rows) {
            if (read.transactions().put(row.transaction(), row.time()) == null) {
                writer = new RecipeWriter();
            }
            DdlEvent event = Json.read(row.payload(), DdlEvent.class);
            writer.write(event)
                    .ifPresent(recipe -> read.statements()
                            .add(new LocalStatement(
                                    row.place(), row.transaction(), row.time(), recipe, event.tables())));
            if (row.settled()) {
                read.settled().add(LocalStatement.key(row.place(), row.transaction()));
            }
        }
        read.statements().sort(Comparator.comparingLong(LocalStatement::place));
        return read;
    }
}
