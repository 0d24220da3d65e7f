package dev.gemel.testkit;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits that look less often the longer they last: each look starts a backend, on cores that the awaited work needs. */
public final class Waiting {
    private static final long FIRST_MILLIS = 10;
    private static final long LONGEST_MILLIS = 600;

    private Waiting() {}

    public static ConditionFactory await() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval((_count, previous) -> Duration.ofMillis(
                        Math.min(LONGEST_MILLIS, Math.max(FIRST_MILLIS, previous.toMillis() * 3 / 2))));
    }
}
