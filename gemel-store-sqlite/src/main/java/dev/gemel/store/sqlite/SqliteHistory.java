package dev.gemel.store.sqlite;

import dev.gemel.core.store.History;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The journal's table {@code history}. */
final class SqliteHistory implements History {
    private static final String SELECT = "SELECT at, agent, node, event, process, message FROM history ";
    private static final String UNENDED = """
            id IN (SELECT max(id) FROM history WHERE process <> '' GROUP BY process, agent, node)
            AND event NOT IN ('STOP', 'UNLOGGED_STOP')""";

    private final JournalFile file;

    SqliteHistory(JournalFile file) {
        this.file = file;
    }

    @Override
    public void record(List<Entry> entries) {
        file.updateEach(
                "INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                entries.stream()
                        .map(entry -> List.<Object>of(
                                entry.at(),
                                entry.agent(),
                                entry.node(),
                                entry.event(),
                                entry.process(),
                                entry.message()))
                        .toList());
    }

    @Override
    public List<Entry> newest(@Nullable String agent, int limit) {
        return file.query(
                SELECT + "WHERE agent = coalesce(?, agent) ORDER BY id DESC LIMIT ?",
                SqliteHistory::entry,
                agent,
                limit);
    }

    @Override
    public List<Entry> unended() {
        return file.query(SELECT + "WHERE " + UNENDED + " ORDER BY id", SqliteHistory::entry);
    }

    /** A stop stays for as long as any entry before it does, or that one would count as unended. */
    @Override
    public long forget(Instant before) {
        return file.update("""
                DELETE FROM history WHERE at < ?1 AND NOT (%s)
                AND NOT (event IN ('STOP', 'UNLOGGED_STOP')
                         AND (process, agent, node) IN (SELECT process, agent, node FROM history WHERE at >= ?1))""".formatted(UNENDED), before);
    }

    private static Entry entry(ResultSet row) throws SQLException {
        return new Entry(
                Instant.ofEpochMilli(row.getLong(1)),
                row.getString(2),
                row.getString(3),
                Event.valueOf(row.getString(4)),
                row.getString(5),
                row.getString(6));
    }
}
