package dev.gemel.core.broker;

/** A connection of the broker's, for one thread. */
public interface Line extends AutoCloseable {
    /** Frees a thread that waits for the node; any thread may call it. */
    void abort();

    @Override
    void close();
}
