package dev.gemel.cli;

import dev.gemel.cli.config.Spans;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** An option's duration. */
final class Durations implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String given) {
        return Spans.parse(given)
                .filter(span -> !span.isZero())
                .orElseThrow(() -> new TypeConversionException(
                        "'" + given + "' is not a duration above zero, such as 500ms, 90s or 5m"));
    }
}
