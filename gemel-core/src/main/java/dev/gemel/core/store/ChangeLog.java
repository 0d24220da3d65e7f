package dev.gemel.core.store;

import dev.gemel.core.change.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** One node's changes, as numbered segments whose content the store does not read. */
public interface ChangeLog extends AutoCloseable {
    /** What the last {@link #commit} recorded; empty in a new log. */
    Optional<LogHead> head();

    /** Adds a segment, which nobody sees before the next {@link #commit}. Any number may be pending. */
    void append(Segment segment);

    /** Publishes the pending segments and the head, all or nothing. Need not reach the disk yet. */
    void commit(LogHead head);

    /** Makes all that was committed, through any handle, survive a power cut. Fails if the log has been deleted. */
    void sync();

    /** The first segment whose {@link Segment#last} is after the position. */
    Optional<Segment> firstAfter(Position position);

    /** The first segment with a higher number, waiting up to {@code patience} for a commit to bring one. */
    Optional<Segment> next(long number, Duration patience);

    /** When the segment that {@link #firstAfter} finds was appended, by the store's clock. */
    Optional<Instant> storedAt(Position after);

    /**
     * Deletes the oldest segments, for as long as their {@link Segment#last} is not after the position and they were not
     * appended after the time. Their space is reused.
     */
    void trim(Position position, Instant storedBy);

    /** Drops pending segments. */
    @Override
    void close();
}
