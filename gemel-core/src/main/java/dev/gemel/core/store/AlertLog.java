package dev.gemel.core.store;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The alerts that fire, and those that have cleared. */
public interface AlertLog {
    /**
     * Keeps a new alert; false if one of that kind and subject fires already.
     *
     * @param announce whether its firing and its clearing are to be sent
     */
    boolean fire(Alert alert, Instant at, boolean announce);

    /** False if it had cleared already. */
    boolean clear(long id, Instant at);

    /** Oldest first. */
    List<Kept> firing();

    /** Last cleared first. */
    List<Kept> cleared(int limit);

    /** The firings and clearings that have not been sent, alert by alert, oldest first. */
    List<Notice> unsent();

    void sent(Notice notice);

    /** Deletes the alerts that cleared earlier, and returns how many. */
    long forget(Instant before);

    record Kept(
            long id, Alert alert, Instant firedAt, @Nullable Instant clearedAt) {}

    record Notice(Kept kept, boolean clearing) {}
}
