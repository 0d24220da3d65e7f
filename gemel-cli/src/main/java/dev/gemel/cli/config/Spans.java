package dev.gemel.cli.config;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code 500ms}, {@code 1.5s} or {@code 1h30m}. A bare number is seconds. */
public final class Spans {
    private static final Pattern PART = Pattern.compile("\\G(\\d{1,9}(?:\\.\\d+)?) *(ms|s|min|m|h|d) *");

    private Spans() {}

    public static Optional<Duration> parse(String given) {
        String text = given.strip().matches("[\\d.]+")
                ? given.strip() + "s"
                : given.strip().toLowerCase(Locale.ROOT);
        Matcher part = PART.matcher(text);
        Duration sum = Duration.ZERO;
        int end = 0;
        while (part.find()) {
            ChronoUnit unit = switch (part.group(2)) {
                case "ms" -> ChronoUnit.MILLIS;
                case "s" -> ChronoUnit.SECONDS;
                case "h" -> ChronoUnit.HOURS;
                case "d" -> ChronoUnit.DAYS;
                default -> ChronoUnit.MINUTES;
            };
            sum = sum.plusMillis(Math.round(
                    Double.parseDouble(part.group(1)) * unit.getDuration().toMillis()));
            end = part.end();
        }
        return end == 0 || end < text.length() ? Optional.empty() : Optional.of(sum);
    }
}
