package dev.gemel.cli.config;

import dev.gemel.core.error.GemelException;
import dev.gemel.core.jobs.JobName;
import dev.gemel.core.jobs.Policy;
import dev.gemel.core.jobs.Schedule;
import java.net.URI;
import java.time.Duration;
import java.time.LocalTime;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the keys of the jobs and the alerts. */
final class PolicyReader {
    private static final Pattern ENDLESS = Pattern.compile("(?i)never|off");
    private static final Pattern TIME_OF_DAY = Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d)");
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,6}(?:\\.\\d+)?) *(|[kMGT])i?B");
    private static final Duration SHORTEST = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE_OF_A_WATCH = Duration.ofHours(1);

    private final Settings settings;

    PolicyReader(Settings settings) {
        this.settings = settings;
    }

    Policy policy() {
        Policy usual = Policy.DEFAULT;
        Map<JobName, Schedule> schedules = new EnumMap<>(JobName.class);
        for (JobName job : JobName.values()) {
            settings.optional(Key.valueOf(job.name() + "_JOB"))
                    .ifPresent(value -> schedules.put(job, schedule(job, value)));
        }
        return new Policy(
                retention(usual.retention()),
                schedules,
                limit(Key.HEARTBEAT, usual.heartbeat()),
                settings.optional(Key.REINIT_FAILED).map(PolicyReader::flag).orElse(usual.reinitializes()),
                thresholds(usual.thresholds()));
    }

    private Policy.Retention retention(Policy.Retention usual) {
        Duration min = settings.optional(Key.MIN).map(PolicyReader::span).orElse(usual.min());
        Duration max = limit(Key.MAX, usual.max());
        if (min.compareTo(max) > 0) {
            throw settings.required(Key.MIN, "min: 0s")
                    .error(
                            "distributor.retention.min is longer than distributor.retention.max",
                            "Lower min, or raise max, which is 72h unless it is set.");
        }
        return new Policy.Retention(
                min,
                max,
                limit(Key.HISTORY, usual.history()),
                limit(Key.KEPT_CONFLICTS, usual.conflicts()),
                limit(Key.KEPT_ALERTS, usual.alerts()),
                limit(Key.SILENT_SUBSCRIBER, usual.subscriber()));
    }

    private Policy.Thresholds thresholds(Policy.Thresholds usual) {
        return new Policy.Thresholds(
                limit(Key.LATENCY, usual.latency()),
                amount(Key.EXPIRY, usual.expiryPercent(), PolicyReader::percent),
                amount(Key.RETAINED_WAL, usual.retainedBytes(), PolicyReader::size),
                amount(Key.STORE_SIZE, usual.storeBytes(), PolicyReader::size),
                endless(Key.BLOCKED, usual.blocked(), Policy.NEVER, PolicyReader::span),
                endless(Key.RETRYING, usual.retrying(), Policy.NEVER, PolicyReader::span),
                amount(Key.CONFLICT_COUNT, usual.conflicts(), PolicyReader::count),
                amount(Key.FAILED_TABLES, usual.failedTables(), PolicyReader::count));
    }

    /** No error shows the value: a webhook's URL is its password. */
    @Nullable
    URI webhook() {
        return settings.optional(Key.WEBHOOK).map(OutletReader::url).orElse(null);
    }

    private <T> T endless(Key key, T usual, T never, Function<Value, T> reader) {
        return settings.optional(key)
                .map(value -> ENDLESS.matcher(value.text()).matches() ? never : reader.apply(value))
                .orElse(usual);
    }

    private long amount(Key key, long usual, Function<Value, Long> reader) {
        return endless(key, usual, Policy.NO_LIMIT, reader);
    }

    /** Zero is refused, since it means "at once" to some and "never" to others. */
    private Duration limit(Key key, Duration usual) {
        return endless(key, usual, Policy.NEVER, value -> {
            Duration span = span(value);
            if (span.isZero()) {
                throw bad(value, "a duration above zero", "Write one such as 72h, or `never`.");
            }
            return span;
        });
    }

    private static Duration span(Value value) {
        return Spans.parse(value.text())
                .filter(span -> span.compareTo(Policy.NEVER) <= 0)
                .orElseThrow(() -> bad(value, "a duration", "Write one such as 30s, 10m, 72h or 14d."));
    }

    private static Schedule schedule(JobName job, Value value) {
        Optional<Duration> interval = Spans.parse(value.text())
                .filter(span -> span.compareTo(SHORTEST) >= 0
                        && span.compareTo(job.isConstant() ? LONGEST_PAUSE_OF_A_WATCH : Policy.NEVER) <= 0);
        if (interval.isPresent()) {
            return new Schedule.Every(interval.get());
        }
        if (job.isConstant()) {
            throw bad(value, "an interval from 1s to 1h", "Write one such as 10s. This job cannot be turned off.");
        }
        Matcher time = TIME_OF_DAY.matcher(value.text());
        if (time.matches()) {
            return new Schedule.Daily(LocalTime.of(Integer.parseInt(time.group(1)), Integer.parseInt(time.group(2))));
        }
        if (ENDLESS.matcher(value.text()).matches()) {
            return new Schedule.Off();
        }
        throw bad(
                value,
                "a schedule",
                "Write an interval of 1s or more such as 10m, a time of day in UTC such as \"01:00\", or `off`.");
    }

    private static long size(Value value) {
        Matcher size = SIZE.matcher(value.text());
        long bytes = !size.matches()
                ? 0
                : Math.round(Double.parseDouble(size.group(1))
                        * Math.pow(
                                1024,
                                List.of("", "K", "M", "G", "T")
                                        .indexOf(size.group(2).toUpperCase(Locale.ROOT))));
        if (bytes == 0) {
            throw bad(value, "a size above zero", "Write one such as 500MB or 10GB, or `off`.");
        }
        return bytes;
    }

    private static long percent(Value value) {
        if (!value.text().matches("[1-9]\\d? *%")) {
            throw bad(value, "a share from 1% to 99%", "Write one such as 80%, or `off`.");
        }
        return Long.parseLong(value.text().replaceAll("\\D", ""));
    }

    private static long count(Value value) {
        if (!value.text().matches("[1-9]\\d{0,8}")) {
            throw bad(value, "a whole number above zero", "Write one such as 1, or `off`.");
        }
        return Long.parseLong(value.text());
    }

    static boolean flag(Value value) {
        if (!value.text().matches("(?i)true|false")) {
            throw bad(value, "true or false", "Write one of the two.");
        }
        return Boolean.parseBoolean(value.text());
    }

    static GemelException bad(Value value, String expected, String remedy) {
        return value.error(value.path() + ": " + value.shown() + " is not " + expected, remedy);
    }
}
