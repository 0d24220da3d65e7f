package dev.gemel.core.engine;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Position;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A node's committed changes, under the log reader's lock. */
public interface ChangeSource extends AutoCloseable {
    /**
     * What the node remembers of its log reader. Fails with a GAP if the node no longer has all changes from there.
     */
    Note note();

    /** Starts reading at {@link Note#releasedTo}. */
    void start();

    /** Blocks for the next change; null, between transactions, each time there is nothing more for now. */
    @Nullable
    Change next();

    /** The position before which every transaction has been returned. */
    Position readTo();

    /** Where the node's log ends now. This and the methods below may be called beside {@link #next}. */
    Position logEnd();

    /** Durably writes the note, and only then lets the node forget its log before {@link Note#releasedTo}. */
    void release(Note note);

    /** Does the node's periodic housekeeping, and tells it that the reader is alive. */
    void tend();

    /** Frees a thread that waits in {@link #next}. */
    void abort();

    @Override
    void close();

    /**
     * The log reader's note in its node.
     *
     * @param history names the installation
     * @param token grows with each note; the store holds a copy, which reveals a restored node
     * @param releasedLast the last stored transaction before {@code releasedTo}
     */
    record Note(UUID history, long token, Position releasedTo, Position releasedLast) {}
}
