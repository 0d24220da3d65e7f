package dev.gemel.core.change;

/**
 * How much of one twin's writes the other has applied, as the highest commit times among them. Borrowed times are
 * kept apart, so that one from the future cannot make the node's own later writes look delivered.
 */
public record Mark(long ownMicros, long anyMicros) {
    public static Mark at(long micros) {
        return new Mark(micros, micros);
    }

    public boolean covers(CommitTime time) {
        return time.micros() <= (time.borrowed() ? anyMicros : ownMicros);
    }

    public Mark including(CommitTime time) {
        return new Mark(
                time.borrowed() ? ownMicros : Math.max(ownMicros, time.micros()), Math.max(anyMicros, time.micros()));
    }
}
