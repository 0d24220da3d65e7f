package dev.gemel.postgres.snapshot;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.change.TableName;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import java.util.List;

/**
 * A table to copy, as the snapshot shows it.
 *
 * @param columns those that are not generated
 * @param portable whether the binary form of its values means the same in any database
 * @param hasCode whether reading it through a query or writing it can run code that an ordinary role chose
 */
record SourceTable(
        long relid, TableName name, List<String> columns, long pages, long rows, boolean portable, boolean hasCode) {

    static List<SourceTable> read(Session snapshot, List<String> relids) {
        return snapshot.query(
                Sql.resource(SourceTable.class, "tables.sql"),
                row -> new SourceTable(
                        row.getLong(1),
                        new TableName(row.getString(2), row.getString(3)),
                        Session.texts(row, 4),
                        row.getLong(5),
                        row.getLong(6),
                        row.getBoolean(7),
                        row.getBoolean(8)),
                relids);
    }

    String quotedColumns() {
        return columns.stream().map(Sql::name).collect(joining(", "));
    }

    /** The table and its columns, as COPY and INSERT take them. */
    String withColumns() {
        return Sql.name(name) + (columns.isEmpty() ? "" : " (" + quotedColumns() + ")");
    }
}
