package dev.gemel.core.twin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gemel.core.change.Row;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Columns whose concurrent changes add up. NULL, NaN and the infinities count as plain values. */
public final class Sums {
    private Sums() {}

    /** {@code onto}, with each sum column at the local value plus what the change added. */
    public static Row add(List<Integer> columns, Row onto, Row local, Row before, Row after) {
        Row result = onto;
        for (int column : columns) {
            BigDecimal here = number(local, column);
            BigDecimal from = number(before, column);
            BigDecimal to = number(after, column);
            if (here != null && from != null && to != null) {
                // With nothing concurrent the source's own text is kept, and with it the scale and the rounding.
                result = result.with(
                        column,
                        here.compareTo(from) == 0
                                ? after.value(column)
                                : here.add(to.subtract(from)).toPlainString().getBytes(UTF_8));
            }
        }
        return result;
    }

    /** Whether two versions are the same but for numbers in sum columns. */
    public static boolean areAllThatDiffers(List<Integer> columns, Row one, Row other) {
        Row levelled = one;
        for (int column : columns) {
            if (number(one, column) != null && number(other, column) != null) {
                levelled = levelled.with(column, other.value(column));
            }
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
