package dev.gemel.core.notify;

import dev.gemel.core.agent.Agent;
import dev.gemel.core.store.Store;
import dev.gemel.core.topology.Topology;
import java.time.Clock;
import java.time.Duration;
import java.util.List;

/**
 * What all notifications work with.
 *
 * @param retention the longest that the store keeps a change
 */
public record Office(Topology topology, Store store, Format format, Duration retention, Clock clock) {
    public List<Agent> agents() {
        return topology.channels().stream()
                .<Agent>map(channel -> new NotificationAgent(this, channel))
                .toList();
    }
}
