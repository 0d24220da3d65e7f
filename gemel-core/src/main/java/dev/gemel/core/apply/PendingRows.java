package dev.gemel.core.apply;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Stamp;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Target;
import dev.gemel.core.engine.TargetTable;
import dev.gemel.core.engine.Trust;
import dev.gemel.core.twin.ConflictRule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Row changes that wait to be written together, by table. */
final class PendingRows {
    private static final int UNWRITABLE_AT_ONCE = 1000;

    private final Target target;
    private final ConflictRule rule;
    private final RowWriter writer;
    private final boolean careful;
    private final IdentityHashMap<Table, Optional<TargetTable>> routes = new IdentityHashMap<>();
    private final Map<TargetTable, List<Edit>> edits = new LinkedHashMap<>();
    private final Set<TargetTable> doubted = new HashSet<>();
    private final List<Conflict> unwritable = new ArrayList<>();
    private long count;
    private long weightBytes;

    PendingRows(Target target, ConflictRule rule, RowWriter writer, boolean careful) {
        this.target = target;
        this.rule = rule;
        this.writer = writer;
        this.careful = careful;
    }

    long count() {
        return count;
    }

    long weightBytes() {
        return weightBytes;
    }

    void add(Table source, Change change, Stamp stamp, long ordinal) {
        Optional<TargetTable> route = routes.get(source);
        if (route == null) {
            route = route(source, stamp.seen());
        }
        if (route.isEmpty()) {
            setAside(
                    Conflict.Kind.MISSING_TABLE,
                    source,
                    change,
                    stamp,
                    rule.target() + " has no table " + source.name());
            return;
        }
        TargetTable table = route.get();
        Edit edit = Edit.of(change, table::project, stamp, ordinal);
        edits.computeIfAbsent(table, _table -> new ArrayList<>()).add(edit);
        count++;
        weightBytes += edit.weightBytes();
    }

    /** Sends a change to both conflict logs in place of its table. */
    void setAside(Conflict.Kind kind, Table source, Change change, Stamp stamp, String detail) {
        Edit edit = Edit.of(change, row -> row, stamp, 0);
        unwritable.add(rule.entry(kind, source, source.keyOf(edit.row()), false, edit.after(), null, detail));
        weightBytes += edit.weightBytes();
        if (unwritable.size() >= UNWRITABLE_AT_ONCE) {
            flush();
        }
    }

    private Optional<TargetTable> route(Table source, Mark seen) {
        Optional<TargetTable> route = target.table(source, seen);
        if (route.isPresent()) {
            TargetTable table = route.get();
            // One table under two layouts must still be written in order.
            if (!edits.containsKey(table)
                    && edits.keySet().stream()
                            .anyMatch(other ->
                                    other.shape().name().equals(table.shape().name()))) {
                flush();
            }
            Trust doubt = table.traits().doubt();
            if (doubt != null && doubted.add(table)) {
                table.recheckAll(doubt);
            }
        }
        routes.put(source, route);
        return route;
    }

    /** Writes what waits. Tables are looked up anew afterwards. */
    void flush() {
        if (careful) {
            edits.forEach(writer::writeCarefully);
        } else if (!edits.isEmpty()) {
            writer.writeQuickly(
                    edits, edits.values().iterator().next().get(0).stamp().seen());
        }
        if (!unwritable.isEmpty()) {
            target.log(List.copyOf(unwritable), true);
        }
        edits.clear();
        routes.clear();
        unwritable.clear();
        count = 0;
        weightBytes = 0;
    }
}
