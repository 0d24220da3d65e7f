package dev.gemel.core.simulation;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.Inspector;
import dev.gemel.core.engine.Rechecks;
import dev.gemel.core.error.Problem;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A node in memory as the recheck sees it. All keys have one hash, and so one bucket. */
record MemoryInspector(MemoryNode twin) implements Inspector, Rechecks {
    @Override
    public String node() {
        return twin.name;
    }

    @Override
    public Map<TableName, Long> tables() {
        return Contents.TABLES.stream().collect(Collectors.toMap(Table::name, table -> 0L));
    }

    @Override
    public Optional<Table> table(TableName name) {
        return Contents.TABLES.stream()
                .filter(table -> table.name().equals(name))
                .findFirst();
    }

    @Override
    public List<Holding> holdings(Table table, List<Row> keys) {
        return keys.stream()
                .map(key -> twin.contents.held(table, key))
                .map(held -> new Holding(held.row() == null ? "" : held.copies() + "x" + held.row(), held.version()))
                .toList();
    }

    @Override
    public Map<Long, Bucket> buckets(Table table, Slice slice, int bits) {
        List<String> rows = twin.contents.of(table).stream()
                .map(each -> each.row().toString())
                .sorted()
                .toList();
        return rows.isEmpty() ? Map.of() : Map.of(0L, new Bucket(rows.size(), rows.toString()));
    }

    @Override
    public KeyCursor keys(Table table, Slice slice) {
        Deque<KeyDigest> keys = twin.contents.of(table).stream()
                .map(Contents.Stored::key)
                .distinct()
                .map(key -> new KeyDigest(
                        key.hashCode(),
                        key,
                        holdings(table, List.of(key)).get(0).digest()))
                .sorted(Comparator.comparingLong(KeyDigest::hash))
                .collect(Collectors.toCollection(ArrayDeque::new));
        return new KeyCursor() {
            @Override
            public KeyDigest next() {
                return keys.poll();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Map<String, Definition> schema() {
        return Map.of();
    }

    @Override
    public List<Violation> violations() {
        return List.of();
    }

    @Override
    public void lock() {}

    @Override
    public Page read(long afterId) {
        return new Page(List.copyOf(twin.contents.rechecks), 0);
    }

    @Override
    public Map<Row, Integer> trust(Table table, List<Row> keys) {
        Map<Row, Integer> trust = new HashMap<>();
        for (Entry entry : twin.contents.rechecks) {
            if (entry instanceof KeyEntry keyed && keyed.table().equals(table.name()) && keys.contains(keyed.key())) {
                trust.merge(keyed.key(), keyed.trust(), Math::max);
            }
        }
        return trust;
    }

    @Override
    public boolean hasParents(TableName table) {
        return false;
    }

    @Override
    public void addKeys(Table table, List<Row> keys, int trust) {
        keys.forEach(key -> twin.contents.rechecks.add(
                new KeyEntry(twin.nextNumber(), table.name(), table.keyColumns(), key, trust)));
        twin.flush();
    }

    @Override
    public void addTable(TableName table, int trust) {
        twin.contents.rechecks.add(new TableEntry(twin.nextNumber(), table, trust));
        twin.flush();
    }

    @Override
    public void remove(List<Long> ids) {
        twin.contents.rechecks.removeIf(entry -> ids.contains(entry.id()));
        twin.flush();
    }

    @Override
    public void requeue(List<Long> ids) {
        for (Entry entry : List.copyOf(twin.contents.rechecks)) {
            if (entry instanceof KeyEntry keyed && ids.contains(keyed.id())) {
                twin.contents.rechecks.remove(keyed);
                twin.contents.rechecks.add(
                        new KeyEntry(twin.nextNumber(), keyed.table(), keyed.keyColumns(), keyed.key(), keyed.trust()));
            }
        }
        twin.flush();
    }

    @Override
    public boolean hasAlert(String subject) {
        return false;
    }

    @Override
    public void raiseAlert(String subject, Problem problem) {
        throw new AssertionError(problem.message());
    }

    @Override
    public void clearAlert(String subject) {}

    @Override
    public void close() {}
}
