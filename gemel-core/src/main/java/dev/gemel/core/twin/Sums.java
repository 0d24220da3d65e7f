package dev.gemel.core.twin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gemel.core.change.Row;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Columns whose concurrent changes add up. NULL, NaN and the infinities count as plain values. */
public final class Sums {
    private Sums() {}

    /** What an update does to one of the {@link #adding} columns of a local row. */
    public record Addition(int column, Row local, Row before, Row after) {
        /** The row with the local value plus what the update added. */
        public Row onto(Row row) {
            // With nothing concurrent the source's own text is kept, and with it the scale and the rounding.
            return row.with(
                    column,
                    isConcurrent()
                            ? in(local)
                                    .add(in(after).subtract(in(before)))
                                    .toPlainString()
                                    .getBytes(UTF_8)
                            : after.value(column));
        }

        /** Whether the twin, which adds in another order, may come to other last digits or to another scale. */
        public boolean dependsOnOrder(boolean floating) {
            int scale = in(before).scale();
            return isConcurrent()
                    && (floating || in(local).scale() != scale || in(after).scale() != scale);
        }

        private boolean isConcurrent() {
            return !Objects.equals(local.text(column), before.text(column));
        }

        private BigDecimal in(Row row) {
            return requireNonNull(number(row, column));
        }
    }

    /** The sum columns in which an update adds a number to a number. The others follow the winning row. */
    public static List<Integer> adding(List<Integer> columns, Row local, Row before, Row after) {
        return columns.stream()
                .filter(column -> number(local, column) != null
                        && number(before, column) != null
                        && number(after, column) != null)
                .toList();
    }

    /** Whether two versions are the same but for the {@link #adding} columns. */
    public static boolean areAllThatDiffers(List<Integer> adding, Row one, Row other) {
        Row levelled = one;
        for (int column : adding) {
            levelled = levelled.with(column, other.value(column));
        }
        return levelled.equals(other);
    }

    private static @Nullable BigDecimal number(Row row, int column) {
        String text = row.text(column);
        try {
            return text == null ? null : new BigDecimal(text);
        } catch (NumberFormatException notFinite) {
            return null;
        }
    }
}
