package dev.gemel.core.jobs;

import java.time.Duration;
import java.util.Map;

/**
 * What the configuration asks of the jobs.
 *
 * @param schedules those that differ from the usual ones
 * @param heartbeat how long an agent may be silent before it is suspect
 * @param reinitializes whether the articles of a one-way subscription that fail validation are copied again
 */
public record Policy(
        Retention retention,
        Map<JobName, Schedule> schedules,
        Duration heartbeat,
        boolean reinitializes,
        Thresholds thresholds) {
    /** A time that is never reached, and that arithmetic still takes. */
    public static final Duration NEVER = Duration.ofDays(365_000);

    /** A count or a size that is never reached. */
    public static final long NO_LIMIT = Long.MAX_VALUE;

    public static final Policy DEFAULT = new Policy(
            new Retention(
                    Duration.ZERO,
                    Duration.ofDays(3),
                    Duration.ofDays(2),
                    Duration.ofDays(90),
                    Duration.ofDays(30),
                    Duration.ofDays(14)),
            Map.of(),
            Duration.ofMinutes(10),
            false,
            new Thresholds(
                    Duration.ofSeconds(30), 50, 1L << 30, 10L << 30, Duration.ZERO, Duration.ofMinutes(1), 1, 1));

    public Schedule schedule(JobName job) {
        return schedules.getOrDefault(job, job.usualSchedule());
    }

    /**
     * How long things are kept.
     *
     * @param min delivered changes
     * @param max undelivered changes
     * @param alerts those that have cleared
     * @param subscriber one that is silent
     */
    public record Retention(
            Duration min, Duration max, Duration history, Duration conflicts, Duration alerts, Duration subscriber) {}

    /**
     * When alerts fire.
     *
     * @param expiryPercent the share of the time to a deactivation or an expiry
     * @param retrying also how long a node may give no answer
     * @param conflicts how many within an hour
     * @param failedTables how many in one validation of a subscription
     */
    public record Thresholds(
            Duration latency,
            long expiryPercent,
            long retainedBytes,
            long storeBytes,
            Duration blocked,
            Duration retrying,
            long conflicts,
            long failedTables) {}
}
