package dev.gemel.core.apply;

import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Row;
import dev.gemel.core.engine.TargetTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Unconditional writes to locked keys, run as one delete, one update and one insert. */
final class Writes {
    private final TargetTable table;
    private final List<Row> deletes = new ArrayList<>();
    private final List<Row> updates = new ArrayList<>();
    private final List<Row> inserts = new ArrayList<>();
    private final List<Row> former = new ArrayList<>();

    Writes(TargetTable table) {
        this.table = table;
    }

    void replace(Row key, @Nullable Row found, @Nullable Row row) {
        if (found != null && (row == null || table.traits().referencedBeyondKey())) {
            former.add(found);
        }
        if (row != null) {
            (found == null ? inserts : updates).add(row);
        } else if (found != null) {
            deletes.add(key);
        }
    }

    /** Children beyond the mark, or all if it is null, are mended if they lose their parent. */
    void run(@Nullable Mark seen) {
        if (!deletes.isEmpty()) {
            table.delete(deletes, null);
        }
        if (!updates.isEmpty()) {
            // An update misses if it would change an identity column, or if its key equals a deleted one in the
            // column's type though not as text.
            List<Row> missed =
                    table.update(updates, null).stream().mapToObj(updates::get).toList();
            if (!missed.isEmpty()) {
                table.delete(missed.stream().map(table.shape()::keyOf).toList(), null);
                inserts.addAll(missed);
            }
        }
        if (!inserts.isEmpty()) {
            table.insert(inserts);
        }
        table.bereave(former, seen);
    }
}
