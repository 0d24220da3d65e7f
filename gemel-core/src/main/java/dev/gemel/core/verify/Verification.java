package dev.gemel.core.verify;

import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.control.Connections;
import dev.gemel.core.engine.ArticleInspector;
import dev.gemel.core.engine.Inspector;
import dev.gemel.core.engine.Mender;
import dev.gemel.core.engine.Node;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Compares twins, or a subscriber with what is published to it, while they are being written. */
public final class Verification {
    private static final int ATTEMPTS = 4;
    private static final Duration RETRY = Duration.ofMillis(300);

    private final Topology topology;
    private final Subscription subscription;
    private final Pair<Node> nodes;
    private final Duration patience;
    private final Progress progress;

    public interface Progress {
        /** Tells what is being compared now, and about how many of all rows lie behind. */
        void at(String subject, long rowsDone, long rowsEstimated);
    }

    public interface StandIn {
        /** Delivers the subscriptions in place of a service that is stopped; returns whether it can. */
        boolean start(List<Subscription> subscriptions);
    }

    /**
     * Either of the twins' subscriptions stands for both.
     *
     * @param patience how long to wait, each time, for changes that are on their way
     */
    public Verification(Topology topology, Subscription subscription, Duration patience, Progress progress) {
        this.topology = topology;
        this.subscription = subscription.isOneWay()
                ? subscription
                : topology.twins().subscriptions().get(0);
        this.nodes = new Pair<>(this.subscription.publisher(), this.subscription.subscriber()).map(topology::node);
        this.patience = patience;
        this.progress = progress;
    }

    public Findings compare() {
        return run(null, _subscriptions -> false);
    }

    /** Also makes the other node's differing rows like those of the named one, which is a twin or the publisher. */
    public Findings repairFrom(String node, StandIn standIn) {
        return run(node, standIn);
    }

    private Findings run(@Nullable String source, StandIn standIn) {
        List<Subscription> carriers = subscription.isOneWay()
                ? List.of(subscription)
                : topology.twins().subscriptions();
        try (ArticleInspector first = nodes.first().openInspector();
                ArticleInspector second = nodes.second().openInspector();
                Connections controls = new Connections(topology, carriers)) {
            Pair<Inspector> inspectors = new Pair<>(first, second);
            Scope scope = subscription.isOneWay()
                    ? new PublishedScope(
                            topology,
                            subscription,
                            new Pair<>(first, second),
                            controls.to(second.node()).catalog())
                    : new TwinScope(topology.twins(), nodes, inspectors);
            Flow flow = new Flow(carriers, controls, patience);
            flow.revive(standIn);
            return new Run(inspectors, scope, flow, source).findings();
        }
    }

    private final class Run {
        private final Pair<Inspector> inspectors;
        private final Scope scope;
        private final Flow flow;
        private final @Nullable String source;
        private final List<Findings.TableFindings> tables = new ArrayList<>();
        private final List<Problem> unchecked = new ArrayList<>();
        private final Set<TableName> misshapen = new LinkedHashSet<>();
        private long tablesCompared;
        private long rowsCompared;

        Run(Pair<Inspector> inspectors, Scope scope, Flow flow, @Nullable String source) {
            this.scope = scope;
            this.inspectors = inspectors;
            this.flow = flow;
            this.source = source;
        }

        Findings findings() {
            flow.pass();
            if (source != null) {
                requireFlow();
            }
            Map<TableName, Long> sizes = scope.tables();
            long estimate = sizes.values().stream().mapToLong(rows -> rows + 1).sum();

            progress.at("schema", 0, estimate);
            List<String> schema =
                    attempt("the schema", () -> scope.schemaDifferences(flow)).orElse(List.of());
            long done = 0;
            for (Map.Entry<TableName, Long> table : sizes.entrySet()) {
                progress.at(table.getKey().toString(), done, estimate);
                attempt(table.getKey().toString(), () -> rows(table.getKey(), !schema.isEmpty()))
                        .flatMap(found -> found)
                        .ifPresent(tables::add);
                done += table.getValue() + 1;
            }
            progress.at("constraints", done, estimate);
            List<Findings.Broken> violations = scope.checksConstraints()
                    ? attempt("the constraints", this::violations).orElse(List.of())
                    : List.of();
            return new Findings(
                    tablesCompared,
                    rowsCompared,
                    schema,
                    tables,
                    List.copyOf(misshapen),
                    violations,
                    unchecked,
                    flow.stall());
        }

        private Optional<Findings.TableFindings> rows(TableName name, boolean schemaDiffers) {
            Optional<Table> layout = scope.layout(name);
            if (layout.isEmpty() && flow.pass()) {
                layout = scope.layout(name);
            }
            if (layout.isEmpty()) {
                if (schemaDiffers && inspectors.first().table(name).isPresent()) {
                    misshapen.add(name);
                }
                if (inspectors.both().stream().anyMatch(node -> node.table(name).isEmpty())) {
                    return Optional.empty();
                }
                throw new GemelException(
                        schemaDiffers ? GemelException.Kind.REFUSED : GemelException.Kind.BUSY,
                        "its columns or its key differ between the nodes",
                        "Make the table's definition alike on both, and verify again.");
            }
            Table table = layout.get();
            TableCheck check =
                    new TableCheck(inspectors, table, flow, source == null ? null : seen -> repair(table, seen));
            long rows = Comparison.differingKeys(inspectors.first(), inspectors.second(), table, check::examine);
            if (check.findings().isPresent() && !scope.layout(name).equals(layout)) {
                throw new GemelException(GemelException.Kind.BUSY, "it was altered meanwhile", "Verify again.");
            }
            tablesCompared++;
            rowsCompared += rows;
            return check.findings();
        }

        private void repair(Table table, List<Sighting> different) {
            requireFlow();
            boolean fromFirst = nodes.first().name().equals(source);
            try (Mender mender = scope.openMender(fromFirst)) {
                mender.repair(
                        table,
                        different.stream().map(seen -> seen.repair(fromFirst)).toList(),
                        fromFirst ? nodes.first() : nodes.second());
            }
        }

        /** A violation may be half of a conflict whose other half is on its way. */
        private List<Findings.Broken> violations() {
            List<Findings.Broken> found = brokenNow();
            if (found.isEmpty() || !flow.pass()) {
                return found;
            }
            return brokenNow().stream()
                    .filter(now -> found.stream().anyMatch(before -> lasts(before, now)))
                    .toList();
        }

        private List<Findings.Broken> brokenNow() {
            return inspectors
                    .mapAtOnce(node -> node.violations().stream()
                            .map(each -> new Findings.Broken(node.node(), each))
                            .toList())
                    .both()
                    .stream()
                    .flatMap(List::stream)
                    .toList();
        }

        private void requireFlow() {
            Problem stall = flow.stall();
            if (stall != null) {
                throw new GemelException(
                        GemelException.Kind.BUSY,
                        "cannot repair while " + stall.message()
                                + ": a repair could undo changes that are not delivered yet",
                        stall.remedy() + " Then repair again.");
            }
        }

        /** What is locked or being altered gets a few tries, and holds back nothing else. */
        private <T> Optional<T> attempt(String subject, Supplier<T> work) {
            for (int attempt = 1; ; attempt++) {
                try {
                    return Optional.of(work.get());
                } catch (GemelException e) {
                    if (e.kind() == GemelException.Kind.UNAVAILABLE) {
                        throw e;
                    }
                    if (e.kind() != GemelException.Kind.BUSY || attempt == ATTEMPTS) {
                        unchecked.add(new Problem(subject + ": " + e.getMessage(), e.remedy()));
                        return Optional.empty();
                    }
                    Flow.sleep(RETRY);
                }
            }
        }
    }

    private static boolean lasts(Findings.Broken before, Findings.Broken now) {
        return before.node().equals(now.node())
                && before.violation().table().equals(now.violation().table())
                && before.violation().constraint().equals(now.violation().constraint())
                && !Collections.disjoint(
                        before.violation().examples(), now.violation().examples());
    }
}
