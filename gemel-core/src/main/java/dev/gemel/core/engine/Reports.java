package dev.gemel.core.engine;

import dev.gemel.core.change.Place;
import dev.gemel.core.change.Position;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Channel;
import dev.gemel.core.topology.Subscription;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What agents and their supervisors record in a node, and learn from it, beside their work. */
public interface Reports extends AutoCloseable {
    /** Records why an agent is not working. A blocked one waits for a person; {@code place} is what can be skipped. */
    void report(String agent, Problem problem, boolean blocked, @Nullable Place place);

    void clear(String agent);

    boolean isBlocked(String agent);

    /** How far the node has applied a subscription, safe from a crash; empty if it follows another history. */
    Optional<Position> durablePosition(Subscription subscription, UUID history);

    /** The same for a channel whose home this is. */
    Optional<Position> durablePosition(Channel channel, UUID history);

    @Override
    void close();
}
