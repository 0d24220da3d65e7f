package dev.gemel.core.broker;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The upkeep of a node's broker, which one process does at a time. */
public interface Keeping extends Line {
    /**
     * A node of the configuration, seen from this one.
     *
     * @param secure whether Gemel reaches both over TLS; null if that is not known yet
     * @param rides whether messages for it travel in a subscription
     */
    record Peer(String name, boolean up, @Nullable Boolean secure, boolean rides) {}

    /**
     * A queue that is enabled.
     *
     * @param role whom its procedure runs as; null if none is to run
     */
    record Queue(int id, String name, @Nullable String role, int maxReaders) {}

    /**
     * What there is to look after.
     *
     * @param used false if the node has never had a queue, so that nothing needs doing until {@link #await} says so
     * @param links the nodes that messages go to, or may
     */
    record Duties(boolean used, List<String> links, List<Queue> queues) {}

    boolean isSecure();

    /** Whether Gemel is installed under this node's name, and the node takes writes. */
    boolean isReady();

    /** Takes the lock, or fails as BUSY. */
    void lock();

    void record(List<Peer> peers);

    /** Fires timers, routes what can be routed now, and acts on poison messages. */
    Duties tend();

    /** Forgets dialogs that are over. Returns the nodes whose consent is needed to forget more. */
    List<String> purge();

    /** Returns true as soon as a definition has changed. */
    boolean await(Duration patience);
}
