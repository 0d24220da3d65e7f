package dev.gemel.monitor;

import dev.gemel.core.control.Status;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Lets any number of callers cost the nodes one look a second, and none while nobody asks. */
final class StatusCache {
    private static final Duration FRESH = Duration.ofSeconds(1);

    private final StatusSource source;
    private final Clock clock;
    private @Nullable Status status;
    private Instant readAt = Instant.EPOCH;

    StatusCache(StatusSource source, Clock clock) {
        this.source = source;
        this.clock = clock;
    }

    synchronized Status get() throws InterruptedException {
        if (status == null || Duration.between(readAt, clock.instant()).abs().compareTo(FRESH) >= 0) {
            status = source.read();
            readAt = clock.instant();
        }
        return status;
    }
}
