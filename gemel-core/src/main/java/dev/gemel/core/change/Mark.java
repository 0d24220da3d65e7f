package dev.gemel.core.change;

/**
 * How much of one twin's writes the other has applied, as the highest commit times among them. Borrowed times are
 * kept apart, so that one from the future cannot make the node's own later writes look delivered.
 */
public record Mark(long ownMicros, long anyMicros) {
    /** Concurrent commits are often stamped a little out of order. NTP steps a clock only by more than this. */
    private static final long JITTER_MICROS = 100_000;

    public static Mark at(long micros) {
        return new Mark(micros, micros);
    }

    public boolean covers(CommitTime time) {
        return time.micros() <= (time.borrowed() ? anyMicros : ownMicros);
    }

    /** Whether it covers a later transaction's time, because a clock was set back or another tool gave the time. */
    public boolean outdates(CommitTime time) {
        return time.borrowed() ? covers(time) : time.micros() + JITTER_MICROS <= ownMicros;
    }

    public Mark including(CommitTime time) {
        return new Mark(
                time.borrowed() ? ownMicros : Math.max(ownMicros, time.micros()), Math.max(anyMicros, time.micros()));
    }
}
