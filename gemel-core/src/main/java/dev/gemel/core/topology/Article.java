package dev.gemel.core.topology;

import dev.gemel.core.change.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one name or pattern in a publication, perhaps filtered. A partitioned table stands for its partitions.
 *
 * @param table {@code schema.table}, or a {@link Patterns pattern} of that
 * @param columns the columns that are published; empty for all
 * @param where the condition of the rows that are published, in the engine's SQL; null for all
 * @param origin the file and line that ask for it, for error messages
 */
public record Article(
        String table, List<String> columns, @Nullable String where, String origin) {
    public static final Article EVERYTHING = new Article("*.*", List.of(), null, "");

    public boolean isPattern() {
        return table.contains("*");
    }

    public boolean matches(TableName name) {
        return Patterns.matches(table, name.toString());
    }

    public boolean publishes(String column) {
        return columns.isEmpty() || columns.contains(column);
    }
}
