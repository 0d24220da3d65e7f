package dev.gemel.cli;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code 500ms}, {@code 1.5s} or {@code 1h30m}. A bare number is seconds. */
final class Durations implements ITypeConverter<Duration> {
    private static final Pattern PART = Pattern.compile("\\G(\\d{1,9}(?:\\.\\d+)?) *(ms|s|min|m|h|d) *");

    @Override
    public Duration convert(String given) {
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
        if (end < text.length() || sum.isZero()) {
            throw new TypeConversionException("'" + given + "' is not a duration above zero, such as 500ms, 90s or 5m");
        }
        return sum;
    }
}
