package dev.gemel.core.verify;

import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.Mender;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a verification compares between two nodes. */
interface Scope {
    /** The first node's tables to compare, each with an estimate of its rows. */
    Map<TableName, Long> tables();

    /** A sentence for each object whose definition differs, other than by DDL that is on its way. */
    List<String> schemaDifferences(Flow flow);

    /** The columns and the key to compare a table by; empty if the nodes do not both have those. */
    Optional<Table> layout(TableName name);

    /** Whether rows that break a constraint are a finding. */
    boolean checksConstraints();

    /** Writes repairs into the second node, or else into the first. */
    Mender openMender(boolean second);
}
