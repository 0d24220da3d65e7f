package dev.gemel.core.setup;

import dev.gemel.core.engine.Inspector;
import dev.gemel.core.topology.TwinRules;
import java.util.List;

/** Takes any two nodes for different, so that none is adopted. */
final class Comparison {
    private Comparison() {}

    static List<String> differences(Inspector a, Inspector b, TwinRules rules) {
        return List.of("they were not compared");
    }

    static List<String> schemaDifferences(Inspector a, Inspector b) {
        return List.of("they were not compared");
    }
}
