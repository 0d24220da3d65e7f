package dev.gemel.core.apply;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Row;
import dev.gemel.core.engine.Target;
import dev.gemel.core.engine.TargetTable;
import dev.gemel.core.engine.Trust;
import dev.gemel.core.twin.ConflictRule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a keyless table as a multiset: an update removes one match, if there is one, and inserts. */
final class KeylessPlan implements Plan {
    private final TargetTable table;
    private final ConflictRule rule;
    private final Mark seenAtFirst;
    private final boolean metTruncate;
    private final List<Row> removals = new ArrayList<>();
    private final List<Row> inserts = new ArrayList<>();
    private final Findings findings = new Findings();

    /** Takes the time of the table's last local TRUNCATE, or null. */
    KeylessPlan(TargetTable table, List<Edit> edits, ConflictRule rule, @Nullable CommitTime truncated) {
        this.table = table;
        this.rule = rule;
        seenAtFirst = edits.get(0).stamp().seen();
        metTruncate = rule.isContested(edits.get(0).stamp(), truncated);
        boolean removes = edits.stream().anyMatch(edit -> edit.before() != null);
        Map<Row, Integer> added = new LinkedHashMap<>();
        for (Edit edit : edits) {
            Row before = edit.before();
            if (before != null) {
                if (added.getOrDefault(before, 0) > 0) {
                    added.merge(before, -1, Integer::sum);
                } else {
                    removals.add(before);
                }
            }
            Row after = edit.after();
            if (after == null) {
                continue;
            }
            if (!rule.applies(edit.stamp(), truncated)) {
                findings.log(rule.entry(
                        Conflict.Kind.TRUNCATE,
                        table.shape(),
                        after,
                        false,
                        after,
                        null,
                        rule.times(edit.stamp(), requireNonNull(truncated))));
            } else if (removes) {
                added.merge(after, 1, Integer::sum);
            } else {
                inserts.add(after);
            }
        }
        added.forEach((row, copies) -> inserts.addAll(Collections.nCopies(copies, row)));
    }

    @Override
    public List<Row> rows() {
        return inserts;
    }

    @Override
    public void write(Target target) {
        if (!removals.isEmpty()) {
            table.delete(removals, null).stream().mapToObj(removals::get).forEach(row -> {
                rule.requireAsExpected(true, false);
                findings.log(rule.entry(
                        Conflict.Kind.MISSING_ROW,
                        table.shape(),
                        row,
                        false,
                        null,
                        null,
                        rule.source() + " changed or deleted a row that " + rule.target() + " no longer has"));
                findings.recheck(row, Trust.THIS_NODE);
            });
        }
        if (!inserts.isEmpty()) {
            table.insert(inserts);
        }
        table.bereave(removals, seenAtFirst);
        if (metTruncate) {
            // Equal rows differ in their times, so it matters to a TRUNCATE which of them a delete has taken.
            table.recheckAll(Trust.THIS_NODE);
        }
        findings.record(target, table, false);
    }
}
