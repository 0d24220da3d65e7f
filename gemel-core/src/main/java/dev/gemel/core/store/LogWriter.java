package dev.gemel.core.store;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Position;
import org.jspecify.annotations.Nullable;

/** Appends transactions to a node's log, chaining each to the one before. Empty ones are left out. */
public final class LogWriter {
    private static final int SEGMENT_BYTES = 256 << 10;

    private final ChangeLog log;
    private final SegmentEncoder encoder = new SegmentEncoder();
    private LogHead committed;
    private long segments;
    private Position last;
    private long lastMicros;
    private Change.@Nullable Begin unwritten;

    public LogWriter(ChangeLog log, LogHead head) {
        this.log = log;
        committed = head;
        segments = head.segments();
        last = head.last();
        lastMicros = head.lastMicros();
    }

    public void add(Change change) {
        if (change instanceof Change.Begin begin) {
            unwritten = begin;
            return;
        }
        Change.Begin begin = unwritten;
        if (begin != null) {
            unwritten = null;
            if (change instanceof Change.Commit) {
                return;
            }
            encoder.add(new Change.Begin(begin.position(), last, begin.time(), begin.echo()));
            last = begin.position();
            lastMicros = begin.time().micros();
        }
        encoder.add(change);
        if (encoder.sizeBytes() >= SEGMENT_BYTES) {
            cut();
        }
    }

    /** Whether enough is pending to be worth a commit although more is coming. */
    public boolean isFull() {
        return segments > committed.segments();
    }

    /** Publishes what was added, which must end with a whole transaction. */
    public LogHead commit(long token, Position readTo) {
        cut();
        LogHead head = new LogHead(committed.history(), token, last, lastMicros, readTo, segments);
        if (isFull() || token != committed.token()) {
            log.commit(head);
            committed = head;
        }
        return head;
    }

    private void cut() {
        if (encoder.sizeBytes() > 0) {
            log.append(new Segment(++segments, last, encoder.take()));
        }
    }
}
