package dev.gemel.core.simulation;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Position;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.ChangeSource;
import dev.gemel.core.engine.Held;
import dev.gemel.core.engine.Node;
import dev.gemel.core.engine.Progress;
import dev.gemel.core.engine.RowReader;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** A database in memory, with a clock of its own, a log, and commits that a crash can lose. */
final class MemoryNode {
    static final Position START = new Position(1);

    final String name;
    final UUID history;
    Contents contents = new Contents();
    private Contents durable;
    private final LongSupplier clock;
    private long counter = START.value();

    MemoryNode(String name, LongSupplier clock, UUID history, UUID twin) {
        this.name = name;
        this.clock = clock;
        this.history = history;
        contents.progress = new Progress(twin, START, Mark.at(0), Mark.at(0));
        contents.note = new ChangeSource.Note(history, 0, new Position(START.value() + 1), START);
        flush();
    }

    long nextNumber() {
        return ++counter;
    }

    CommitTime now() {
        return new CommitTime(clock.getAsLong(), false);
    }

    void log(CommitTime time, boolean echo, List<Change> changes) {
        contents.log.add(new Contents.Logged(
                new Change.Begin(new Position(nextNumber()), Position.NONE, time, echo), List.copyOf(changes)));
    }

    void flush() {
        durable = contents.copy();
    }

    void crash() {
        contents = durable.copy();
    }

    UUID sendToken() {
        UUID token = new UUID(0, nextNumber());
        log(now(), false, List.of(new Change.Token(token)));
        flush();
        return token;
    }

    RowReader rowReader() {
        return new RowReader() {
            @Override
            public Optional<List<Held>> read(Table table, List<Row> keys) {
                return Optional.of(
                        keys.stream().map(key -> contents.held(table, key)).toList());
            }

            @Override
            public BitSet failing(Table table, List<Row> rows, String where) {
                throw new UnsupportedOperationException("twins have no filters");
            }

            @Override
            public void close() {}
        };
    }

    /** As much of a node as rechecks and repairs use. */
    Node asNode() {
        return (Node) java.lang.reflect.Proxy.newProxyInstance(
                Node.class.getClassLoader(),
                new Class<?>[] {Node.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "name", "toString" -> name;
                    case "hashCode" -> name.hashCode();
                    case "openRowReader" -> rowReader();
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }

    /** Streams what is durable, pausing at random. */
    ChangeSource source(Random random, Consumer<String> failurePoint) {
        return new ChangeSource() {
            private final Deque<Change> unread = new ArrayDeque<>();
            private Position readTo;

            @Override
            public Note note() {
                return contents.note;
            }

            @Override
            public void start() {
                readTo = contents.note.releasedTo();
            }

            @Override
            public Change next() {
                if (unread.isEmpty() && random.nextInt(4) > 0) {
                    durable.log.stream()
                            .filter(each -> !readTo.isAfter(each.begin().position()))
                            .findFirst()
                            .ifPresent(next -> {
                                unread.add(next.begin());
                                unread.addAll(next.changes());
                                unread.add(new Change.Commit());
                                readTo = new Position(next.begin().position().value() + 1);
                            });
                }
                failurePoint.accept("while reading");
                return unread.poll();
            }

            @Override
            public Position readTo() {
                return readTo;
            }

            @Override
            public Position logEnd() {
                return new Position(counter + 1);
            }

            @Override
            public void release(Note note) {
                failurePoint.accept("before the note");
                contents.note = note;
                flush();
                failurePoint.accept("before acknowledgement");
                contents.log.removeIf(
                        each -> note.releasedTo().isAfter(each.begin().position()));
                flush();
            }

            @Override
            public void tend() {}

            @Override
            public void abort() {}

            @Override
            public void close() {}
        };
    }
}
