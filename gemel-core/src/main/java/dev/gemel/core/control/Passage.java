package dev.gemel.core.control;

import dev.gemel.core.change.Position;
import dev.gemel.core.engine.Control;
import dev.gemel.core.engine.NodeState;
import dev.gemel.core.topology.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Follows what a publisher has committed so far to a one-way subscriber. */
public final class Passage {
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(2);

    private final Subscription subscription;
    private final Control publisher;
    private final Control subscriber;
    private final List<UUID> tokens = new ArrayList<>();
    private long resendAtNanos;
    private @Nullable Position goal;

    public Passage(Subscription subscription, Control publisher, Control subscriber) {
        this.subscription = subscription;
        this.publisher = publisher;
        this.subscriber = subscriber;
    }

    /** Whether all that was committed before the first call is applied, and no copy is due. Does not wait. */
    public boolean isOver() {
        if (!subscriber.isReady()) {
            return false;
        }
        // A subscription that starts, or starts anew, after a token was sent never gets that one.
        if (goal == null && (tokens.isEmpty() || System.nanoTime() - resendAtNanos > 0)) {
            resendAtNanos = System.nanoTime() + (FIRST_PATIENCE.toNanos() << Math.min(tokens.size(), 5));
            tokens.add(publisher.sendToken());
        }
        if (goal == null && tokens.stream().noneMatch(subscriber::hasToken)) {
            return false;
        }
        NodeState.Delivery delivery = subscriber.console().deliveries().get(subscription.name());
        if (delivery == null) {
            return false;
        }
        if (goal == null) {
            // Another subscription between the same two nodes may have brought the token.
            goal = delivery.furthest();
        }
        return !delivery.copying() && !goal.isAfter(delivery.position());
    }
}
