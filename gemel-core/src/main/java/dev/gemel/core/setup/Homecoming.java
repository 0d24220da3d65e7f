package dev.gemel.core.setup;

import dev.gemel.core.engine.Publishing;
import dev.gemel.core.engine.Subscribing;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.Topology;
import java.util.List;

/** A subscription that was out of the configuration for a time has missed changes, though the store may show no gap. */
final class Homecoming {
    private Homecoming() {}

    /** Does nothing for any other subscription. A publisher that is down must not hold up what the store has. */
    static void orderCopy(Topology topology, Subscription way) {
        try (Installers publisher = new Installers(topology, List.of(way.publisher()))) {
            if (publisher.reached().isEmpty()) {
                return;
            }
            Publishing publishing = publisher.installer(way.publisher()).publishing();
            if (publishing.hasDeparted(way)) {
                order(topology, way);
                publishing.forgetDeparture(way);
            }
        }
    }

    private static void order(Topology topology, Subscription way) {
        try (Installers nodes = new Installers(topology, List.of(way.subscriber()))) {
            nodes.requireWhole();
            Subscribing subscribing = nodes.installer(way.subscriber()).subscribing(way);
            Subscribing.State state = subscribing.state();
            if (state.publisher() == null) {
                return;
            }
            if (state.overwrites()
                    || !state.holdsWholeDatabase()
                    || !Routes.publication(way).isWhole()) {
                subscribing.abandon();
            } else if (new Vacancy(nodes, way)
                    .schemaDifferences(topology.node(way.publisher())::openInspector)
                    .isEmpty()) {
                subscribing.order(List.of());
            } else {
                throw new GemelException(
                        GemelException.Kind.GAP,
                        "subscription " + way.name() + " was out of the configuration, and " + way.subscriber()
                                + " no longer has the schema of " + way.publisher(),
                        "Run `gemel reinit " + way.name() + "`, which replaces all that " + way.subscriber()
                                + " holds.");
            }
        }
    }
}
