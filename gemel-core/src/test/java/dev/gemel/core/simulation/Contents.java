package dev.gemel.core.simulation;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.ChangeSource;
import dev.gemel.core.engine.Held;
import dev.gemel.core.engine.Progress;
import dev.gemel.core.engine.Rechecks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** All that a node in memory holds. A transaction works on a copy. */
final class Contents {
    /** Has a key, a text, a unique value and a number. */
    static final Table ITEM = new Table(new TableName("s", "item"), List.of("id", "text", "code", "total"), List.of(0));

    static final Table BAG = new Table(new TableName("s", "bag"), List.of("thing"), List.of());
    /** Gets one row from each transaction, so that a lost or doubled one shows. */
    static final Table JOURNAL = new Table(new TableName("s", "journal"), List.of("entry"), List.of());

    static final List<Table> TABLES = List.of(ITEM, BAG, JOURNAL);
    static final int TEXT = 1;
    static final int CODE = 2;
    static final int TOTAL = 3;

    /** A row, and when this node itself wrote it, or null. */
    record Stored(Table table, Row row, long version, CommitTime written) {
        Row key() {
            return table.keyOf(row);
        }
    }

    /** A null key stands for the whole table. */
    record Tombstone(Table table, Row key, CommitTime time) {}

    /** A transaction in the node's log. */
    record Logged(Change.Begin begin, List<Change> changes) {}

    final List<Stored> rows = new ArrayList<>();
    final List<Tombstone> tombstones = new ArrayList<>();
    final List<Logged> log = new ArrayList<>();
    final List<Conflict> conflicts = new ArrayList<>();
    final List<Rechecks.Entry> rechecks = new ArrayList<>();
    final Set<UUID> tokens = new HashSet<>();
    Progress progress;
    ChangeSource.Note note;

    Contents copy() {
        Contents copy = new Contents();
        copy.rows.addAll(rows);
        copy.tombstones.addAll(tombstones);
        copy.log.addAll(log);
        copy.conflicts.addAll(conflicts);
        copy.rechecks.addAll(rechecks);
        copy.tokens.addAll(tokens);
        copy.progress = progress;
        copy.note = note;
        return copy;
    }

    List<Stored> of(Table table) {
        return rows.stream().filter(each -> each.table().equals(table)).toList();
    }

    List<Stored> under(Table table, Row key) {
        return of(table).stream().filter(each -> each.key().equals(key)).toList();
    }

    /** The rows under other keys that have this row's unique value. */
    List<Stored> rivals(Table table, Row row) {
        return !table.equals(ITEM) || row.text(CODE) == null
                ? List.of()
                : of(ITEM).stream()
                        .filter(each -> row.text(CODE).equals(each.row().text(CODE))
                                && !each.key().equals(ITEM.keyOf(row)))
                        .toList();
    }

    CommitTime tombstone(Table table, Row key) {
        return tombstones.stream()
                .filter(each -> each.table().equals(table) && Objects.equals(each.key(), key))
                .map(Tombstone::time)
                .max(Comparator.comparingLong(CommitTime::micros))
                .orElse(null);
    }

    CommitTime written(Stored stored) {
        return later(stored.written(), tombstone(stored.table(), stored.key()));
    }

    Held held(Table table, Row key) {
        List<Stored> found = under(table, key);
        if (found.isEmpty()) {
            return new Held(null, 0, "", later(tombstone(table, null), tombstone(table, key)), null);
        }
        return new Held(
                found.get(0).row(),
                found.size(),
                found.stream().map(each -> "" + each.version()).collect(joining(",")),
                written(found.get(0)),
                null);
    }

    private static CommitTime later(CommitTime one, CommitTime other) {
        return one == null || (other != null && other.micros() > one.micros()) ? other : one;
    }

    List<String> picture() {
        return rows.stream()
                .map(each -> each.table().name().name() + each.row())
                .sorted()
                .toList();
    }
}
