package dev.gemel.core.verify;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.Inspector;
import dev.gemel.core.error.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a verification found.
 *
 * @param tables those that had anything but equal rows
 * @param misshapen the tables whose rows cannot be compared, since the second node lacks them or their columns differ
 * @param unchecked what could not be compared or repaired
 * @param stall why changes did not flow meanwhile, so that differences may be undelivered changes; null if they did
 */
public record Findings(
        long tablesCompared,
        long rowsCompared,
        List<String> schema,
        List<TableFindings> tables,
        List<TableName> misshapen,
        List<Broken> violations,
        List<Problem> unchecked,
        @Nullable Problem stall) {

    /** Whether nothing is left that needs a person. Keys that never stood still are not known to differ. */
    public boolean isClean() {
        return schema.isEmpty()
                && violations.isEmpty()
                && unchecked.isEmpty()
                && tables.stream().allMatch(table -> table.differing() == table.repaired());
    }

    /**
     * One table's keys. The counts are whole, and the lists hold the first few.
     *
     * @param repaired how many of the differing keys no longer differ
     * @param restless how many were written again at each look, so that they are neither equal nor different
     */
    public record TableFindings(
            Table table,
            long differing,
            long repaired,
            List<Difference> differences,
            long restless,
            List<Row> restlessKeys) {}

    /**
     * A key under which the nodes differ.
     *
     * @param onlyOn the one node that has a row under it; null if both have
     */
    public record Difference(Row key, @Nullable String onlyOn) {}

    public record Broken(String node, Inspector.Violation violation) {}
}
