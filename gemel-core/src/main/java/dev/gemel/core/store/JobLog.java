package dev.gemel.core.store;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;

/** Each job's last result. */
public interface JobLog {
    void save(String job, Result result);

    Map<String, Result> results();

    record Result(Instant startedAt, Duration took, Ending ending, String message) {}

    enum Ending {
        RUNNING,
        SUCCEEDED,
        FAILED;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
