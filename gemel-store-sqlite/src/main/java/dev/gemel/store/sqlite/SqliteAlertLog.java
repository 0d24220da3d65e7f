package dev.gemel.store.sqlite;

import dev.gemel.core.error.Problem;
import dev.gemel.core.store.Alert;
import dev.gemel.core.store.AlertLog;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** The journal's table {@code alert}, in which {@code sent} counts the notices that need no more sending. */
final class SqliteAlertLog implements AlertLog {
    private static final String COLUMNS = "id, kind, subject, node, summary, problem, remedy, fired, cleared";

    private final JournalFile file;

    SqliteAlertLog(JournalFile file) {
        this.file = file;
    }

    @Override
    public boolean fire(Alert alert, Instant at, boolean announce) {
        return file.update(
                        "INSERT OR IGNORE INTO alert VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, ?)",
                        alert.kind(),
                        alert.subject(),
                        alert.node(),
                        alert.summary(),
                        alert.problem().message(),
                        alert.problem().remedy(),
                        at,
                        announce ? 0 : 2)
                > 0;
    }

    @Override
    public boolean clear(long id, Instant at) {
        return file.update("UPDATE alert SET cleared = ? WHERE id = ? AND cleared IS NULL", at, id) > 0;
    }

    @Override
    public List<Kept> firing() {
        return file.query("SELECT " + COLUMNS + " FROM alert WHERE cleared IS NULL ORDER BY id", SqliteAlertLog::kept);
    }

    @Override
    public List<Kept> cleared(int limit) {
        return file.query(
                "SELECT " + COLUMNS + " FROM alert WHERE cleared IS NOT NULL ORDER BY cleared DESC, id DESC LIMIT ?",
                SqliteAlertLog::kept,
                limit);
    }

    @Override
    public List<Notice> unsent() {
        return file.query("""
                SELECT %1$s, 0 AS clearing FROM alert WHERE sent = 0
                UNION ALL SELECT %1$s, 1 FROM alert WHERE sent < 2 AND cleared IS NOT NULL
                ORDER BY id, clearing""".formatted(COLUMNS), row -> new Notice(kept(row), row.getBoolean("clearing")));
    }

    @Override
    public void sent(Notice notice) {
        file.update(
                "UPDATE alert SET sent = max(sent, ?) WHERE id = ?",
                notice.clearing() ? 2 : 1,
                notice.kept().id());
    }

    @Override
    public long forget(Instant before) {
        return file.update("DELETE FROM alert WHERE cleared < ?", before);
    }

    private static Kept kept(ResultSet row) throws SQLException {
        return new Kept(
                row.getLong(1),
                new Alert(
                        Alert.Kind.valueOf(row.getString(2)),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        new Problem(row.getString(6), row.getString(7))),
                Instant.ofEpochMilli(row.getLong(8)),
                row.getObject(9) == null ? null : Instant.ofEpochMilli(row.getLong(9)));
    }
}
