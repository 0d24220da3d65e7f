package dev.gemel.core.control;

import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Subscription;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A token's way to one subscriber. Both times count from when it was sent.
 *
 * @param toDistributor null if it was not seen in the store
 * @param total null if it is pending
 * @param failure why a node or the store could not be used
 */
public record Trace(
        Subscription subscription,
        @Nullable Duration toDistributor,
        @Nullable Duration total,
        @Nullable Problem failure) {
    /** The store is only polled, so a token may be seen there after it has arrived. */
    public Trace {
        if (toDistributor != null && total != null && toDistributor.compareTo(total) > 0) {
            toDistributor = total;
        }
    }

    public @Nullable Duration toSubscriber() {
        return toDistributor == null || total == null ? null : total.minus(toDistributor);
    }

    /** One leg in words. A token that has arrived passed a store, although perhaps another machine's. */
    public String words(@Nullable Duration leg) {
        return leg != null ? leg.toMillis() + "ms" : total == null ? "pending" : "unknown";
    }

    String summary() {
        return "publisher to distributor " + words(toDistributor) + ", distributor to subscriber "
                + words(toSubscriber()) + ", total " + words(total);
    }
}
