package dev.gemel.core.notify;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Table;
import dev.gemel.core.tail.Event;
import dev.gemel.core.tail.TableChoice;
import dev.gemel.core.tail.Tail;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a notification wants of a tail, and every commit. */
final class Selection {
    private static final int EVENTS_AT_ONCE = 2000;
    private static final long BYTES_AT_ONCE = 2 << 20;

    private final Tail tail;
    private final TableChoice tables;
    private final @Nullable Condition condition;
    private final Deque<Event> ready = new ArrayDeque<>();

    Selection(Tail tail, TableChoice tables, @Nullable Condition condition) {
        this.tail = tail;
        this.tables = tables;
        this.condition = condition;
    }

    /** As {@link Tail#next}. */
    @Nullable
    Event next(Duration patience) {
        if (condition == null) {
            return ofChosenTables(patience);
        }
        while (ready.isEmpty()) {
            List<Event> read = readAhead(patience);
            if (read.isEmpty()) {
                return null;
            }
            ready.addAll(condition.meeting(read));
        }
        return ready.removeFirst();
    }

    private List<Event> readAhead(Duration patience) {
        List<Event> read = new ArrayList<>();
        long bytes = 0;
        while (read.size() < EVENTS_AT_ONCE && bytes < BYTES_AT_ONCE) {
            Event event = ofChosenTables(read.isEmpty() ? patience : Duration.ZERO);
            if (event == null) {
                break;
            }
            read.add(event);
            bytes += event.change() instanceof Change.OfRow row ? row.weightBytes() : 0;
        }
        return read;
    }

    private @Nullable Event ofChosenTables(Duration patience) {
        while (true) {
            Event event = tail.next(patience);
            if (event == null || event.isCommit()) {
                return event;
            }
            Table table = event.table();
            if (table == null) {
                tables.forget();
            } else if (tables.has(table.name())) {
                return event;
            }
        }
    }
}
