package dev.gemel.core.topology;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.engine.Node;
import dev.gemel.core.error.GemelException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The configured nodes, by name, and the replication between them.
 *
 * @param twinRules null if there are no twins
 * @param oneWay the subscriptions to publications
 */
public record Topology(
        Map<String, Node> nodes,
        @Nullable TwinRules twinRules,
        List<Publication> publications,
        List<Subscription> oneWay) {
    /** Twins alone. */
    public Topology(Map<String, Node> nodes, TwinRules twins) {
        this(nodes, twins, List.of(), List.of());
    }

    public Node node(String name) {
        return requireNonNull(nodes.get(name), name);
    }

    public boolean hasTwins() {
        return twinRules != null;
    }

    public TwinRules twins() {
        if (twinRules == null) {
            throw new GemelException(
                    GemelException.Kind.USAGE,
                    "this needs twins, and the configuration has none",
                    "Add the key `twins` to it.");
        }
        return twinRules;
    }

    /** The twins' subscriptions, then the others. */
    public List<Subscription> subscriptions() {
        return Stream.concat(twinRules == null ? Stream.empty() : twinRules.subscriptions().stream(), oneWay.stream())
                .toList();
    }

    /** The nodes that no subscription leaves or enters. */
    public List<String> messagingOnly() {
        return nodes.keySet().stream()
                .filter(node -> subscriptions().stream()
                        .noneMatch(way ->
                                way.publisher().equals(node) || way.subscriber().equals(node)))
                .toList();
    }

    public List<Subscription> subscriptionsOf(String publisher) {
        return subscriptions().stream()
                .filter(subscription -> subscription.publisher().equals(publisher))
                .toList();
    }
}
