package dev.gemel.core.setup;

import dev.gemel.core.topology.Topology;
import dev.gemel.core.topology.TwinRules;

/** Installers on both twins, as far as they can be reached. */
final class Pair extends Installers {
    Pair(Topology topology) {
        super(topology, topology.twins().nodes());
    }

    TwinRules rules() {
        return topology().twins();
    }

    boolean isOneDatabase() {
        return isWhole() && examiner(rules().first()).isSameDatabase(examiner(rules().second()));
    }
}
