package dev.gemel.core.apply;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Held;
import dev.gemel.core.engine.Target;
import dev.gemel.core.engine.TargetTable;
import dev.gemel.core.engine.Trust;
import dev.gemel.core.twin.ConflictRule;
import java.util.List;

/** Removes local rows that stand in the way of an incoming row's unique values. */
final class Eviction {
    private Eviction() {}

    static void evict(
            Target target, TargetTable table, ConflictRule rule, Row incoming, List<Held> rivals, boolean shared) {
        Table shape = table.shape();
        Findings findings = new Findings();
        Writes writes = new Writes(table);
        for (Held rival : rivals) {
            Row row = requireNonNull(rival.row());
            writes.replace(shape.keyOf(row), row, null);
            findings.log(entry(rule, shape, true, incoming, row));
            findings.recheck(shape.keyOf(row), Trust.THIS_NODE);
        }
        findings.recheck(shape.keyOf(incoming), Trust.THIS_NODE);
        writes.run(null);
        findings.record(target, table, shared);
    }

    static Conflict entry(ConflictRule rule, Table shape, boolean incomingWins, Row incoming, Row local) {
        return rule.entry(
                Conflict.Kind.UNIQUE_VALUE,
                shape,
                shape.keyOf(incomingWins ? local : incoming),
                incomingWins,
                incoming,
                local,
                "a unique value is also claimed by " + shape.describe(shape.keyOf(incomingWins ? incoming : local)));
    }
}
