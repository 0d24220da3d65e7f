package dev.gemel.core.topology;

import org.jspecify.annotations.Nullable;

/**
 * One node's changes delivered to another.
 *
 * @param publication what is delivered one way; null between twins
 */
public record Subscription(
        String name,
        String publisher,
        String subscriber,
        @Nullable Publication publication) {
    /** From one twin to the other. */
    public Subscription(String name, String publisher, String subscriber) {
        this(name, publisher, subscriber, null);
    }

    public boolean isOneWay() {
        return publication != null;
    }
}
