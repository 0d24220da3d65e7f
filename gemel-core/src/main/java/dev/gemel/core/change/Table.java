package dev.gemel.core.change;

import java.util.List;

/**
 * The layout of a table's rows.
 *
 * @param key indexes into {@code columns}, ascending; empty if the whole row is all that identifies it
 * @param types the columns' types in the engine's own terms, where the log tells them; else empty
 */
public record Table(TableName name, List<String> columns, List<Integer> key, List<String> types) {
    public Table(TableName name, List<String> columns, List<Integer> key) {
        this(name, columns, key, List.of());
    }

    public Table {
        columns = List.copyOf(columns);
        key = List.copyOf(key);
    }

    public boolean keyless() {
        return key.isEmpty();
    }

    /** The columns that identify a row: the key's, or all of them in a keyless table. */
    public List<String> keyColumns() {
        return keyless() ? columns : key.stream().map(columns::get).toList();
    }

    /** The values of {@link #keyColumns}. */
    public Row keyOf(Row row) {
        return keyless() ? row : row.select(key);
    }

    /** A key as people read it: {@code (hall, nr)=(1, 7)}, with long values cut. */
    public String describe(Row keyValues) {
        return "(" + String.join(", ", keyColumns()) + ")=" + keyValues;
    }
}
