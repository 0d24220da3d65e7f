package dev.gemel.core.jobs;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Optional;

/** When a job runs. */
public sealed interface Schedule {
    /** The run that follows one at this time; empty if none does. */
    Optional<Instant> after(Instant last);

    record Off() implements Schedule {
        @Override
        public Optional<Instant> after(Instant last) {
            return Optional.empty();
        }

        @Override
        public String toString() {
            return "off";
        }
    }

    record Every(Duration interval) implements Schedule {
        @Override
        public Optional<Instant> after(Instant last) {
            return Optional.of(last.plus(interval));
        }

        @Override
        public String toString() {
            return "every " + Words.span(interval);
        }
    }

    /** The time is in UTC, which has no hour that is skipped or repeated. */
    record Daily(LocalTime time) implements Schedule {
        @Override
        public Optional<Instant> after(Instant last) {
            Instant sameDay = last.atOffset(ZoneOffset.UTC).with(time).toInstant();
            return Optional.of(sameDay.isAfter(last) ? sameDay : sameDay.plus(Duration.ofDays(1)));
        }

        @Override
        public String toString() {
            return "daily at " + time + " UTC";
        }
    }
}
