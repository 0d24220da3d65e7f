package dev.gemel.core.store;

import dev.gemel.core.change.Change;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/** Follows a log from its present end, to see a token come in. */
public final class TokenWatch {
    private final ChangeLog log;
    private long segment;

    public TokenWatch(ChangeLog log) {
        this.log = log;
        segment = log.head().map(LogHead::segments).orElse(0L);
    }

    /** Looks through what has been stored since the last call. */
    public boolean sees(UUID token) {
        Change.Token wanted = new Change.Token(token);
        for (Optional<Segment> next = log.next(segment, Duration.ZERO);
                next.isPresent();
                next = log.next(segment, Duration.ZERO)) {
            segment = next.get().number();
            for (SegmentDecoder decoder = new SegmentDecoder(next.get().content()); decoder.hasNext(); ) {
                if (wanted.equals(decoder.next())) {
                    return true;
                }
            }
        }
        return false;
    }
}
