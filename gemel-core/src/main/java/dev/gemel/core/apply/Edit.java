package dev.gemel.core.apply;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Place;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Stamp;
import dev.gemel.core.change.Table;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A row change in its target table's layout.
 *
 * @param before null for an insert; for an update or a delete, at least the key's values
 * @param after null for a delete
 * @param load whether it is a reloaded row, which yields to any local write and is no conflict
 */
record Edit(@Nullable Row before, @Nullable Row after, boolean load, Stamp stamp, long ordinal) {
    static Edit of(Change change, UnaryOperator<Row> project, Stamp stamp, long ordinal) {
        if (change instanceof Change.Update update) {
            Row after = project.apply(update.after());
            if (update.before() == null) {
                return new Edit(after, after, false, stamp, ordinal);
            }
            return new Edit(project.apply(update.before()), after, false, stamp, ordinal);
        } else if (change instanceof Change.Insert insert) {
            return new Edit(null, project.apply(insert.row()), false, stamp, ordinal);
        } else if (change instanceof Change.Delete delete) {
            return new Edit(project.apply(delete.before()), null, false, stamp, ordinal);
        }
        return new Edit(null, project.apply(((Change.Load) change).row()), true, stamp, ordinal);
    }

    /** The row that it leaves, or else the one that it removes. */
    Row row() {
        return after != null ? after : requireNonNull(before);
    }

    /** Whether it is an update that tells nothing of the earlier row, which then has the same key. */
    @SuppressWarnings("ReferenceEquality")
    boolean lacksBefore() {
        return before == after;
    }

    boolean changesKey(Table table) {
        return before != null
                && after != null
                && !lacksBefore()
                && !table.keyOf(before).equals(table.keyOf(after));
    }

    /** The first half of a key change. */
    Edit removal() {
        return new Edit(before, null, false, stamp, ordinal);
    }

    /** The second half. */
    Edit insertion(Row row) {
        return new Edit(null, row, false, stamp, ordinal);
    }

    Place place() {
        return new Place(stamp.position(), ordinal);
    }
}
