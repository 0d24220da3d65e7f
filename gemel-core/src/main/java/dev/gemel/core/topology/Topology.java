package dev.gemel.core.topology;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.engine.Node;
import java.util.List;
import java.util.Map;

/** The configured nodes, by name, and the replication between them. */
public record Topology(Map<String, Node> nodes, TwinRules twins) {
    public Node node(String name) {
        return requireNonNull(nodes.get(name), name);
    }

    public List<Subscription> subscriptions() {
        return twins.subscriptions();
    }
}
