package dev.gemel.postgres.articles;

import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.connect.Sql;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Drops what a subscription made. Nothing cascades, so no object of the subscriber's own goes with it. */
final class Removals {
    private final Workbench bench;
    private final Ledger ledger;
    private final Set<String> doomed = new LinkedHashSet<>();

    Removals(Workbench bench, Ledger ledger) {
        this.bench = bench;
        this.ledger = ledger;
    }

    void doom(Ledger.Entry entry) {
        doomed.add(entry.item().id());
    }

    /** Dooms the views and routines that need one of these columns of a table, and those that need them in turn. */
    void doomDependents(Item item, Predicate<Integer> columns) {
        for (Ledger.Entry dependent : ledger.dependentsOf(item.id())) {
            if (dependent.item().needs().stream()
                            .anyMatch(need -> need.id().equals(item.id()) && columns.test(need.column()))
                    && doomed.add(dependent.item().id())) {
                doomDependents(dependent.item(), _column -> true);
            }
        }
    }

    /** Drops as many of the doomed as nothing depends on, and returns why the others stay. */
    Map<Ledger.Entry, GemelException> sweep() {
        Map<Ledger.Entry, GemelException> failures = new LinkedHashMap<>();
        for (int before = Integer.MAX_VALUE; doomed.size() < before; ) {
            before = doomed.size();
            failures.clear();
            List<Ledger.Entry> entries = doomed.stream()
                    .flatMap(id -> ledger.find(id).stream())
                    .sorted(Comparator.comparing(
                                    (Ledger.Entry entry) -> entry.item().kind())
                            .reversed())
                    .toList();
            for (Ledger.Entry entry : entries) {
                bench.attempt(() -> drop(entry)).ifPresent(failure -> failures.put(entry, failure));
            }
            Set<String> stuck =
                    failures.keySet().stream().map(entry -> entry.item().id()).collect(Collectors.toSet());
            doomed.stream().filter(id -> !stuck.contains(id)).forEach(ledger::forget);
            if (doomed.retainAll(stuck)) {
                ledger.refresh();
            }
        }
        return failures;
    }

    /** A relation must go. Anything else may be in use by the subscriber's own objects, and is left to them. */
    void finish() {
        sweep().forEach((entry, failure) -> {
            if (entry.item().kind() == Item.Kind.TABLE || entry.item().kind().isView()) {
                throw failure;
            }
            ledger.save(entry.with(Ledger.State.RELEASED));
        });
        doomed.clear();
    }

    private void drop(Ledger.Entry entry) {
        Item have = bench.tryDescribe(entry.local()).orElse(null);
        if (have == null
                || (have.kind() != Item.Kind.TABLE && (!entry.made() || ledger.isSharedWithOthers(entry.local())))) {
            return;
        }
        String sql = "DROP " + have.kind().keyword() + " " + have.identity();
        if (have.kind() == Item.Kind.EXTENSION) {
            bench.runAsGemel(have, sql);
            return;
        }
        if (have.kind() == Item.Kind.TABLE && bench.isReferenced(have)) {
            unlink(have);
        }
        bench.run(new Workbench.Task(have, sql, have.kind() == Item.Kind.ROUTINE ? have.needs() : List.of(), false));
    }

    /** Drops an object that is in another's way, with the subscription's views of it. */
    void evict(Ledger.Entry entry) {
        doom(entry);
        doomDependents(entry.item(), _column -> true);
        sweep().forEach((stuck, failure) -> {
            if (stuck.local().equals(entry.local())) {
                throw failure;
            }
        });
    }

    /** Drops the subscription's foreign keys from and to a table whose rows will not be the publisher's for a time. */
    void unlink(Item table) {
        for (Map.Entry<String, String> key : ledger.foreignKeysOf(table)) {
            Item holder = bench.describe(ledger.find(key.getKey()).orElseThrow().local());
            bench.run(holder, "ALTER TABLE " + holder.identity() + " DROP CONSTRAINT " + Sql.name(key.getValue()));
        }
    }
}
