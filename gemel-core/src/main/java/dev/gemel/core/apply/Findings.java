package dev.gemel.core.apply;

import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Row;
import dev.gemel.core.engine.Target;
import dev.gemel.core.engine.TargetTable;
import dev.gemel.core.engine.Trust;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The conflicts and rechecks that writing one table gave rise to. */
final class Findings {
    private final List<Conflict> conflicts = new ArrayList<>();
    private final Map<Trust, Set<Row>> rechecks = new EnumMap<>(Trust.class);

    void log(Conflict conflict) {
        conflicts.add(conflict);
    }

    void recheck(Row key, Trust trust) {
        rechecks.computeIfAbsent(trust, _trust -> new LinkedHashSet<>()).add(key);
    }

    void record(Target target, TargetTable table, boolean shared) {
        if (!conflicts.isEmpty()) {
            target.log(conflicts, shared);
        }
        rechecks.forEach((trust, keys) -> table.recheck(keys, trust));
    }
}
