package dev.gemel.postgres.apply;

import dev.gemel.core.change.Row;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Follows a bulk change through a keyless table. The change comes in parts, and a scan of the whole table for each would
 * take quadratic time. Its rows lie in much the same order on both nodes, so a part is first sought just beyond the last.
 */
final class Sweep {
    static final String EVERYWHERE = "true";

    private static final int BULK_ROWS = 1000;
    private static final int SPARE_PAGES = 64;
    private static final long LAST_PAGE = 0xffff_fffeL;

    private String ahead = EVERYWHERE;

    /** Returns the rows that were not found. {@code pass} runs {@link Statements#deleteCopies} with a condition. */
    BitSet delete(List<Row> rows, BiFunction<List<Row>, String, List<List<String>>> pass) {
        if (rows.size() < BULK_ROWS) {
            return Rows.missed(rows.size(), pass.apply(rows, EVERYWHERE));
        }
        boolean exhaustive = ahead.equals(EVERYWHERE);
        BitSet missed = deleteWithin(ahead, rows, pass);
        if (exhaustive || missed.isEmpty()) {
            return missed;
        }
        List<Integer> left = missed.stream().boxed().toList();
        BitSet absent = new BitSet();
        deleteWithin(EVERYWHERE, left.stream().map(rows::get).toList(), pass).stream()
                .forEach(i -> absent.set(left.get(i)));
        return absent;
    }

    private BitSet deleteWithin(
            String condition, List<Row> rows, BiFunction<List<Row>, String, List<List<String>>> pass) {
        List<List<String>> result = pass.apply(rows, condition);
        BitSet missed = Rows.missed(rows.size(), result);
        if (rows.size() - missed.cardinality() >= BULK_ROWS) {
            long first = Long.parseLong(result.get(0).get(2));
            long last = Long.parseLong(result.get(0).get(3));
            ahead = "t.ctid >= '(" + Math.max(0, last - SPARE_PAGES) + ",0)' AND t.ctid < '("
                    + Math.min(LAST_PAGE, last + 2 * (last - first) + SPARE_PAGES) + ",0)'";
        }
        return missed;
    }
}
