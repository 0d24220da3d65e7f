package dev.gemel.core.store;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Position;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.Subscription;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The transactions of a log that follow a position, checked to follow it without a gap. */
public final class ChangeFeed {
    private final ChangeLog log;
    private final Subscription subscription;
    private Position last;
    private @Nullable SegmentDecoder decoder;
    private long segment;
    private boolean skipping = true;
    private boolean inTransaction;

    public ChangeFeed(ChangeLog log, Subscription subscription, Position after) {
        this.log = log;
        this.subscription = subscription;
        last = after;
    }

    /** The next change; null if no new transaction comes within {@code patience}. Never null inside one. */
    public @Nullable Change next(Duration patience) {
        while (true) {
            SegmentDecoder current = decoder;
            if (current == null || !current.hasNext()) {
                if (!advance(patience)) {
                    return null;
                }
                continue;
            }
            Change change = current.next();
            if (change instanceof Change.Begin begin) {
                skipping = !begin.position().isAfter(last);
                if (!skipping) {
                    if (!begin.previous().equals(last)) {
                        throw gap("the store goes on from " + begin.previous());
                    }
                    last = begin.position();
                }
            }
            if (!skipping) {
                inTransaction = !(change instanceof Change.Commit);
                return change;
            }
        }
    }

    private boolean advance(Duration patience) {
        decoder = null;
        Optional<Segment> next = segment == 0 ? find(patience) : log.next(segment, patience);
        if (next.isEmpty() && !inTransaction) {
            return false;
        }
        if (inTransaction && (next.isEmpty() || next.get().number() != segment + 1)) {
            throw gap("a part of that transaction is missing from the store");
        }
        segment = next.orElseThrow().number();
        decoder = new SegmentDecoder(next.get().content());
        return true;
    }

    private Optional<Segment> find(Duration patience) {
        Optional<LogHead> head = log.head();
        Optional<Segment> first = log.firstAfter(last);
        if (first.isPresent()) {
            return first;
        }
        if (head.isPresent() && head.get().last().isAfter(last)) {
            throw gap(
                    "the store no longer holds the changes up to " + head.get().last());
        }
        return log.next(head.map(LogHead::segments).orElse(0L), patience);
    }

    private GemelException gap(String cause) {
        return new GemelException(
                GemelException.Kind.GAP,
                "subscription " + subscription.name() + " has a gap: " + subscription.subscriber() + " is at " + last
                        + ", and " + cause + ". The store was lost or damaged, or a node was restored",
                "Put the store back if a copy of it exists. Otherwise run `gemel reinit " + subscription.name()
                        + "`, which overwrites " + subscription.subscriber() + " after saving its unsent writes.");
    }
}
