package dev.gemel.core.agent;

import dev.gemel.core.change.Position;
import dev.gemel.core.engine.ChangeSource;
import dev.gemel.core.store.ChangeLog;
import dev.gemel.core.store.LogHead;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * Lets a node forget its log, once every subscriber has durably applied a change or the store has durably held it
 * for a while. A dead subscriber then cannot fill the node's disk, and losing the store while all is well loses
 * nothing.
 */
public final class Releaser {
    private static final Duration TRUST_IN_STORE = Duration.ofSeconds(30);
    /** Each note is itself a write, so an idle node gets one less often. */
    private static final Duration IDLE_NOTES = Duration.ofSeconds(10);

    private final String node;
    private final ChangeSource source;
    private final Capture capture;
    private final ChangeLog log;
    private final Clock clock;
    private final Deque<Synced> unreleased = new ArrayDeque<>();
    private ChangeSource.Note note;
    private Instant noted;
    private Position synced = Position.NONE;

    private record Synced(LogHead head, Instant at) {}

    public Releaser(String node, ChangeSource source, Capture capture, ChangeLog log, Clock clock) {
        this.node = node;
        this.source = source;
        this.capture = capture;
        this.log = log;
        this.clock = clock;
        note = source.note();
        noted = clock.instant();
    }

    /** Takes each subscriber's durable position; empty for one that cannot be asked. */
    public void step(List<Optional<Position>> subscribers) {
        LogHead head = capture.head();
        if (subscribers.stream()
                .flatMap(Optional::stream)
                .anyMatch(at -> at.isAfter(head.last()) && !source.logEnd().isAfter(at))) {
            throw Capture.wentBack(node);
        }
        Instant now = clock.instant();
        boolean noteIsDue = Duration.between(noted, now).abs().compareTo(IDLE_NOTES) >= 0;
        if (noteIsDue || !head.last().equals(synced)) {
            log.sync();
            synced = head.last();
            unreleased.add(new Synced(head, now));
        }
        Position delivered =
                subscribers.stream().map(at -> at.orElse(Position.NONE)).reduce(head.last(), Position::min);
        LogHead safe = null;
        while (!unreleased.isEmpty() && isSafe(unreleased.getFirst(), delivered, now)) {
            safe = unreleased.removeFirst().head();
        }
        if (safe != null && safe.readTo().isAfter(note.releasedTo())) {
            note = new ChangeSource.Note(note.history(), note.token() + 1, safe.readTo(), safe.last());
            source.release(note);
            capture.noted(note.token());
            noted = now;
        }
    }

    private boolean isSafe(Synced synced, Position delivered, Instant now) {
        return !synced.head().last().isAfter(delivered)
                || synced.head().last().equals(note.releasedLast())
                || Duration.between(synced.at(), now).abs().compareTo(TRUST_IN_STORE) >= 0;
    }
}
