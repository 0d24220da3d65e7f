package dev.gemel.core.jobs;

import java.time.Duration;

/** Numbers as the configuration writes them. */
final class Words {
    private Words() {}

    /** The two largest units, as in {@code 3d} or {@code 1h30m}. */
    static String span(Duration span) {
        long[] parts = {span.toDays(), span.toHoursPart(), span.toMinutesPart(), span.toSecondsPart()};
        for (int i = 0; i < parts.length; i++) {
            if (parts[i] > 0) {
                boolean more = i + 1 < parts.length && parts[i + 1] > 0;
                return "" + parts[i] + "dhms".charAt(i) + (more ? "" + parts[i + 1] + "dhms".charAt(i + 1) : "");
            }
        }
        return span.toMillis() + "ms";
    }

    static String size(long bytes) {
        return bytes < 10 << 20 ? (bytes >> 10) + " kB" : (bytes >> 20) + " MB";
    }

    static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
