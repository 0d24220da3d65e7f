package dev.gemel.core.agent;

import dev.gemel.core.engine.Node;

/** A worker that runs on a thread of its own, under a lock in its node. Its supervisor restarts it after a failure. */
public interface Agent {
    /** The name under which it reports. */
    String name();

    /** The node that holds its lock and its reports. */
    Node home();

    /**
     * Connects, takes its lock and works until the shift ends. Throws a {@code GemelException} of kind BUSY if another
     * process holds the lock.
     */
    void run(Shift shift);
}
