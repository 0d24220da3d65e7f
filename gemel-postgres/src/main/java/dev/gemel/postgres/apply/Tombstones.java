package dev.gemel.postgres.apply;

import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Row;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.TextArray;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The table {@code gemel.tombstone}. Keys are in the order of the table's own key. */
final class Tombstones {
    private static final String UNSEEN = "b.micros > CASE WHEN b.borrowed THEN ? ELSE ? END";
    private static final String KEY_HASH = "coalesce(hash_array_extended(b.key, 0), 0)";

    private final ApplySession session;
    private final LocalWrites local;

    Tombstones(ApplySession session, LocalWrites local) {
        this.session = session;
        this.local = local;
    }

    Set<Long> tablesWithUnseen(Collection<Long> relids, Mark seen) {
        return Set.copyOf(byKey().query(
                        "SELECT r FROM unnest(?::text[]::oid[]) r WHERE EXISTS (SELECT FROM " + local.tombstones()
                                + " b WHERE b.relid = r AND " + UNSEEN + ")",
                        row -> row.getLong(1),
                        relids.stream().map(String::valueOf).toList(),
                        seen.anyMicros(),
                        seen.ownMicros()));
    }

    /** The latest for each key, or null; and after those the latest for the whole table. */
    List<@Nullable CommitTime> latest(long relid, List<Row> keys) {
        List<@Nullable CommitTime> latest = new ArrayList<>(Collections.nCopies(keys.size() + 1, null));
        int width = keys.isEmpty() ? 1 : keys.get(0).size();
        List<Object> parameters = new ArrayList<>(TextArray.columns(keys, width));
        parameters.add(relid);
        byKey().query(
                        "SELECT k.n, b.micros, b.borrowed FROM (SELECT n, " + keyArray(width) + " AS key FROM "
                                + Statements.values(width, _column -> "?::text[]")
                                + " UNION ALL SELECT 0, NULL) k, LATERAL (SELECT * FROM " + local.tombstones()
                                + " b WHERE b.relid = ?::oid AND " + KEY_HASH
                                + " = coalesce(hash_array_extended(k.key, 0), 0) AND b.key IS NOT DISTINCT FROM k.key AND b.micros IS NOT NULL ORDER BY b.micros DESC LIMIT 1) b",
                        row -> {
                            int n = row.getInt(1);
                            latest.set(n == 0 ? keys.size() : n - 1, new CommitTime(row.getLong(2), row.getBoolean(3)));
                            return n;
                        },
                        parameters.toArray());
        return latest;
    }

    void retime(long relid, List<Row> keys, List<Optional<CommitTime>> times) {
        int width = keys.get(0).size();
        List<Row> kept = times.stream()
                .map(time -> time.map(at -> Row.of(String.valueOf(at.micros()), String.valueOf(at.borrowed())))
                        .orElse(Row.of(null, null)))
                .toList();
        List<Object> parameters = new ArrayList<>(TextArray.columns(keys, width));
        parameters.addAll(TextArray.columns(kept, 2));
        parameters.addAll(List.of(relid, relid));
        byKey().update(
                        "WITH k AS (SELECT " + keyArray(width) + " AS key, c" + width + "::bigint AS micros, c"
                                + (width + 1) + "::boolean AS borrowed FROM "
                                + Statements.values(width + 2, _column -> "?::text[]")
                                + "), gone AS (DELETE FROM gemel.tombstone WHERE ctid = ANY (ARRAY("
                                + "SELECT b.ctid FROM k, LATERAL (SELECT ctid FROM gemel.tombstone b WHERE b.relid = ?::oid AND "
                                + KEY_HASH
                                + " = hash_array_extended(k.key, 0) AND b.key = k.key OFFSET 0) b)))"
                                + " INSERT INTO gemel.tombstone SELECT ?::oid, key, micros, borrowed FROM k WHERE micros IS NOT NULL",
                        parameters.toArray());
    }

    /** Keeps the times of a table's unseen local writes, which rewriting it would lose. */
    void keepUnseen(Layout table, Mark seen) {
        session.planning(ApplySession.Plans.FREELY)
                .execute("INSERT INTO gemel.tombstone SELECT " + table.relid() + ", " + table.keyText()
                        + ", gemel.micros(w.timestamp), w.roident <> 0 FROM " + table.only()
                        + " t, pg_xact_commit_timestamp_origin(t.xmin) w WHERE "
                        + local.isUnseen("t.xmin", seen, Long.MIN_VALUE));
    }

    /** Whether row {@code t} has a kept time that the mark does not cover, after a time. */
    String isKept(Layout table, Mark seen, long afterMicros) {
        if (table.key().isEmpty()) {
            return "false";
        }
        String unseen = "FROM gemel.tombstone b WHERE b.relid = " + table.relid() + " AND b.written_at > greatest("
                + afterMicros + ", CASE WHEN b.borrowed THEN " + seen.anyMicros() + " ELSE " + seen.ownMicros()
                + " END)";
        return "(EXISTS (SELECT " + unseen + ") AND EXISTS (SELECT " + unseen + " AND " + KEY_HASH
                + " = hash_array_extended(" + table.keyText() + ", 0) AND b.key = " + table.keyText() + " OFFSET 0))";
    }

    /** Drops those that the twin has seen. */
    void purge(Mark seen) {
        session.plain()
                .update(
                        "DELETE FROM gemel.tombstone WHERE ctid = ANY (ARRAY(SELECT ctid FROM " + local.tombstones()
                                + " b WHERE (" + UNSEEN + ") IS NOT TRUE))",
                        seen.anyMicros(),
                        seen.ownMicros());
    }

    private Session byKey() {
        return session.planning(ApplySession.Plans.BY_KEY);
    }

    private static String keyArray(int width) {
        return Statements.array(
                IntStream.range(0, width).mapToObj(i -> "u.c" + i).toList());
    }
}
