package dev.gemel.core.notify;

import dev.gemel.core.topology.Notification.Trigger;
import java.time.Duration;
import java.time.Instant;

/** Counts the changes that wait, and tells when they are due. */
final class Tally {
    /** A receiver that is catching up need not wait until the whole backlog has been counted. */
    private static final long ENOUGH_AT_ONCE = 5000;

    private final Trigger trigger;
    private long count;
    private boolean stirred;
    private Instant stirredAt = Instant.MIN;

    Tally(Trigger trigger) {
        this.trigger = trigger;
    }

    void add() {
        count++;
        stirred = true;
    }

    boolean isEmpty() {
        return count == 0;
    }

    void reset() {
        count = 0;
    }

    /** To be asked between transactions. {@code caughtUp} is whether the store has no more for now. */
    boolean isDue(Instant now, boolean caughtUp) {
        if (stirred || now.isBefore(stirredAt)) {
            stirred = false;
            stirredAt = now;
        }
        if (count == 0) {
            return false;
        }
        if (trigger.equals(Trigger.AT_ONCE)) {
            return caughtUp || count >= ENOUGH_AT_ONCE;
        }
        Duration quiet = trigger.quiet();
        return (trigger.changes() > 0 && count >= trigger.changes())
                || (quiet != null && !now.isBefore(stirredAt.plus(quiet)));
    }

    /** How long to wait for the next transaction, at most {@code longest}. */
    Duration patience(Instant now, Duration longest) {
        if (count > 0 && trigger.equals(Trigger.AT_ONCE)) {
            return Duration.ZERO;
        }
        Duration quiet = trigger.quiet();
        if (count == 0 || quiet == null || now.plus(longest).isBefore(stirredAt.plus(quiet))) {
            return longest;
        }
        return now.isBefore(stirredAt.plus(quiet)) ? Duration.between(now, stirredAt.plus(quiet)) : Duration.ZERO;
    }
}
