package dev.gemel.core.simulation;

import dev.gemel.core.change.Position;
import dev.gemel.core.error.Problem;
import dev.gemel.core.store.ChangeLog;
import dev.gemel.core.store.Journal;
import dev.gemel.core.store.LogHead;
import dev.gemel.core.store.Segment;
import dev.gemel.core.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One node's log in memory, which can lose what was not synced. */
final class MemoryStore implements Store {
    private final List<Segment> segments = new ArrayList<>();
    private LogHead head;
    private LogHead synced;

    void cutPower() {
        head = synced;
        segments.removeIf(segment -> head == null || segment.number() > head.segments());
    }

    @Override
    public void discard(String node) {
        synced = null;
        cutPower();
    }

    @Override
    public long sizeBytes(String node) {
        return segments.stream().mapToLong(segment -> segment.content().length).sum();
    }

    @Override
    public Journal journal() {
        throw new UnsupportedOperationException("the simulation runs no jobs");
    }

    @Override
    public List<Problem> obstacles() {
        return List.of();
    }

    @Override
    public ChangeLog open(String node) {
        return new ChangeLog() {
            private final List<Segment> pending = new ArrayList<>();

            @Override
            public Optional<LogHead> head() {
                return Optional.ofNullable(head);
            }

            @Override
            public void append(Segment segment) {
                pending.add(segment);
            }

            @Override
            public void commit(LogHead newHead) {
                segments.addAll(pending);
                pending.clear();
                head = newHead;
            }

            @Override
            public void sync() {
                synced = head;
            }

            @Override
            public Optional<Segment> firstAfter(Position position) {
                return segments.stream()
                        .filter(each -> each.last().isAfter(position))
                        .findFirst();
            }

            @Override
            public Optional<Segment> next(long number, Duration patience) {
                return segments.stream().filter(each -> each.number() > number).findFirst();
            }

            @Override
            public Optional<Instant> storedAt(Position after) {
                return firstAfter(after).map(found -> Instant.EPOCH);
            }

            @Override
            public void trim(Position position, Instant storedBy) {
                segments.removeIf(each -> !each.last().isAfter(position));
            }

            @Override
            public void close() {
                pending.clear();
            }
        };
    }
}
