package dev.gemel.core.simulation;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Place;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.Progress;
import dev.gemel.core.engine.Rechecks;
import dev.gemel.core.engine.Target;
import dev.gemel.core.engine.TargetTable;
import dev.gemel.core.engine.Trust;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.Article;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Writes a node in memory as a subscriber. */
final class MemoryTarget implements Target {
    private final MemoryNode node;
    private final Consumer<String> failurePoint;
    private final boolean echoes;
    private final Map<Table, TargetTable> tables = new HashMap<>();
    private final List<Change> shared = new ArrayList<>();
    private Contents work;

    MemoryTarget(MemoryNode node, Consumer<String> failurePoint, boolean echoes) {
        this.node = node;
        this.failurePoint = failurePoint;
        this.echoes = echoes;
    }

    @Override
    public Progress progress() {
        return node.contents.progress;
    }

    @Override
    public Set<Place> skips() {
        return Set.of();
    }

    @Override
    public boolean begin(boolean insistent) {
        work = node.contents.copy();
        shared.clear();
        return true;
    }

    @Override
    public Optional<TargetTable> table(Table source, Mark seen) {
        return Optional.of(tables.computeIfAbsent(
                source, table -> new MemoryTable(table, () -> work, node::nextNumber, failurePoint)));
    }

    @Override
    public Optional<Article> article(TableName table) {
        return Optional.of(Article.EVERYTHING);
    }

    @Override
    public boolean hasUnseenSchemaChanges(Mark seen) {
        return false;
    }

    @Override
    public Set<TargetTable> withTombstones(Collection<TargetTable> among, Mark seen) {
        return among.stream()
                .filter(table -> work.tombstones.stream()
                        .anyMatch(each -> each.table().equals(table.shape()) && !seen.covers(each.time())))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    @Override
    public void attempt(Runnable attempted) {
        Contents before = work.copy();
        try {
            attempted.run();
        } catch (GemelException failure) {
            work = before;
            throw failure;
        }
    }

    @Override
    public void truncate(Change.Truncate truncate, Mark seen, long survivorsAfterMicros) {
        Table table = truncate.tables().get(0);
        for (Contents.Stored stored : work.of(table)) {
            CommitTime written = work.written(stored);
            boolean unseen = written != null && !seen.covers(written);
            if (unseen) {
                work.rechecks.add(new Rechecks.TableEntry(node.nextNumber(), table.name(), Trust.THIS_NODE.score()));
            }
            if (!unseen || written.micros() <= survivorsAfterMicros) {
                work.rows.remove(stored);
                if (unseen) {
                    work.conflicts.add(new Conflict(
                            Conflict.Kind.TRUNCATE,
                            table.name(),
                            Map.of(),
                            "",
                            node.name,
                            Conflict.named(table.columns(), stored.row()),
                            null,
                            ""));
                }
            }
        }
    }

    @Override
    public boolean changeSchema(Change.SchemaChange change, Mark seen, Predicate<CommitTime> beats) {
        throw new UnsupportedOperationException("nodes in memory have a fixed schema");
    }

    @Override
    public void recheckSchema() {
        throw new UnsupportedOperationException("nodes in memory have a fixed schema");
    }

    @Override
    public void log(List<Conflict> conflicts, boolean share) {
        work.conflicts.addAll(conflicts);
        if (share) {
            conflicts.forEach(conflict -> shared.add(new Change.SharedConflict(conflict)));
        }
    }

    @Override
    public void arrive(UUID token) {
        work.tokens.add(token);
    }

    @Override
    public void accept(List<Row> parcels) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void commit(Progress progress, boolean durably) {
        failurePoint.accept("before commit");
        node.contents = work;
        if (progress != null) {
            work.progress = progress;
            if (echoes) {
                shared.add(new Change.Echo(progress.delivered()));
            }
        }
        node.log(new CommitTime(0, true), true, shared);
        if (durably) {
            node.flush();
        }
        failurePoint.accept("after commit");
    }

    @Override
    public void rollback() {
        work = null;
    }

    @Override
    public void tend(Progress progress, boolean idle) {
        node.contents.progress = progress;
        node.contents.tombstones.removeIf(each -> progress.seen().covers(each.time()));
    }

    @Override
    public void abort() {}

    @Override
    public void close() {}
}
