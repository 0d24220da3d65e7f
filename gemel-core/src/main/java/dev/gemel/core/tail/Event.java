package dev.gemel.core.tail;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Place;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A change to a row, the truncation of one table, a schema change, or the commit that follows them.
 *
 * @param node where it was made
 * @param time when it was committed
 * @param shown which columns its reader may see
 */
public record Event(String node, Place place, Instant time, Change change, Predicate<String> shown) {
    Event(String node, Place place, Instant time, Change change) {
        this(node, place, time, change, column -> true);
    }

    public boolean isCommit() {
        return change instanceof Change.Commit;
    }

    /** {@code insert}, {@code update}, {@code delete}, {@code truncate}, {@code load}, {@code ddl} or {@code commit}. */
    public String operation() {
        return change instanceof Change.SchemaChange
                ? "ddl"
                : change.getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    /** Null for a schema change and for a commit. */
    public @Nullable Table table() {
        if (change instanceof Change.Truncate truncate) {
            return truncate.tables().get(0);
        }
        return change instanceof Change.OfRow row ? row.table() : null;
    }

    /** Unless the table is logged without a key, only the key's values are filled in. */
    public @Nullable Row before() {
        if (change instanceof Change.Update update) {
            return update.before();
        }
        return change instanceof Change.Delete delete ? delete.before() : null;
    }

    public @Nullable Row after() {
        if (change instanceof Change.Update update) {
            return update.after();
        }
        if (change instanceof Change.Insert insert) {
            return insert.row();
        }
        return change instanceof Change.Load load ? load.row() : null;
    }

    /** What the log holds of the earlier row, by column. */
    public @Nullable Map<String, @Nullable String> oldValues() {
        Table table = table();
        Row row = before();
        return table == null || row == null ? null : visible(Conflict.named(table.keyColumns(), table.keyOf(row)));
    }

    /** The later row by column, but for large values that an update left alone. */
    public @Nullable Map<String, @Nullable String> newValues() {
        Table table = table();
        Row row = after();
        return table == null || row == null ? null : visible(Conflict.named(table.columns(), row));
    }

    private Map<String, @Nullable String> visible(Map<String, @Nullable String> values) {
        values.keySet().removeIf(shown.negate());
        return values;
    }

    Event showing(Predicate<String> columns) {
        return new Event(node, place, time, change, columns);
    }
}
