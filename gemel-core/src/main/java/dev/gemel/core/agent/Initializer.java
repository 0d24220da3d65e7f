package dev.gemel.core.agent;

import dev.gemel.core.change.Position;
import dev.gemel.core.store.LogHead;
import java.util.function.Consumer;

/** Gives a one-way subscriber the tables that it lacks. It runs on the distribution agent's thread, between batches. */
public interface Initializer extends AutoCloseable {
    /** Whether there is anything to install, copy or drop. Asked at each start and then every second, so it is cheap. */
    boolean isDue();

    /**
     * Does what is due.
     *
     * @param stored the end of the publisher's log in the store, from which a new subscription starts
     * @param catchUp applies, to the tables that are live, every transaction up to a position of the publisher
     */
    void run(LogHead stored, Consumer<Position> catchUp, Shift shift);

    @Override
    void close();
}
