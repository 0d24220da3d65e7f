package dev.gemel.core.apply;

import dev.gemel.core.change.Row;
import dev.gemel.core.engine.Target;
import java.util.List;

/** Edits that have been judged against the target's rows, ready to be written. */
sealed interface Plan permits KeyedPlan, KeylessPlan {
    /** The rows that it would leave in the table. */
    List<Row> rows();

    void write(Target target);
}
