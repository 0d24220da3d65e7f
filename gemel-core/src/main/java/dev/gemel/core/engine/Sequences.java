package dev.gemel.core.engine;

import java.util.List;
import java.util.Optional;

/** A twin's key generators. Values are counted in each one's own direction, so that they always grow. */
public interface Sequences extends AutoCloseable {
    /** Takes the lock that lets one process keep this node's sequences, or fails as BUSY. */
    void lock();

    /** What has happened since the last call; at the first, all sequences are new. */
    Changes changes();

    /** Whether the last call of {@link #changes} found that the node has written nothing at all. */
    boolean isQuiet();

    /**
     * Moves a sequence forward until its next value is this twin's own and lies beyond {@code past}. It never waits
     * long and never goes back.
     *
     * @return where it stands now; empty if a lock or a schema change was in the way
     */
    Optional<State> advance(String name, long past);

    /** The sequences that are new or have moved, and the names of those that are gone. */
    record Changes(List<State> moved, List<String> gone) {}

    /**
     * Where a sequence stands.
     *
     * @param name the same on both twins
     * @param id changes when the sequence is dropped and made again
     * @param reached keys up to this value may be in use
     * @param claim what the other twin must be past
     * @param stripe the width of the ranges that the twins take turns in; 0 if they interleave single values
     * @param astray whether its next values are the other twin's, or soon will be
     */
    record State(String name, long id, long reached, long claim, long stripe, boolean astray) {}

    /** Cuts the connection; any thread may call it, to free one that waits for the node. */
    void abort();

    @Override
    void close();
}
