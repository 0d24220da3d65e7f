package dev.gemel.core.change;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * When a node committed, in microseconds since 1970.
 *
 * @param borrowed whether a replication tool supplied the time, so that it is not from the node's own clock
 */
public record CommitTime(long micros, boolean borrowed) {
    public Instant instant() {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
