package dev.gemel.core.jobs;

import java.time.Duration;
import java.time.LocalTime;
import java.util.Locale;

/** The jobs, with their schedules by default. */
public enum JobName {
    DISTRIBUTION_CLEANUP(new Schedule.Every(Duration.ofMinutes(10))),
    HISTORY_CLEANUP(new Schedule.Every(Duration.ofMinutes(10))),
    EXPIRED_SUBSCRIPTION_CLEANUP(new Schedule.Daily(LocalTime.of(1, 0))),
    AGENT_CHECKUP(new Schedule.Every(Duration.ofMinutes(10))),
    VALIDATION(new Schedule.Off()),
    MONITOR_REFRESH(new Schedule.Every(Duration.ofSeconds(3))),
    ALERT_CHECK(new Schedule.Every(Duration.ofSeconds(10))),
    ALERT_DELIVERY(new Schedule.Every(Duration.ofSeconds(10)));

    @SuppressWarnings("ImmutableEnumChecker") // all schedules are records of times
    private final Schedule usual;

    JobName(Schedule usual) {
        this.usual = usual;
    }

    public Schedule usualSchedule() {
        return usual;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether it runs from the start and all the time, so that it can be neither off nor daily. */
    public boolean isConstant() {
        return this == MONITOR_REFRESH || this == ALERT_CHECK || this == ALERT_DELIVERY;
    }
}
