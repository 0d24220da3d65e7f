package dev.gemel.core.control;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.engine.Control;
import dev.gemel.core.engine.NodeState;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.store.ChangeLog;
import dev.gemel.core.store.LogHead;
import dev.gemel.core.store.Store;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.Topology;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks all nodes and the store at once, and gives up on those that stay silent. */
public final class StatusReader {
    private final Topology topology;
    private final Store store;
    private final Duration patience;

    private record Stored(
            long bytes, @Nullable LogHead head, @Nullable Problem failure) {}

    public StatusReader(Topology topology, Store store, Duration patience) {
        this.topology = topology;
        this.store = store;
        this.patience = patience;
    }

    public Status read() throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        List<String> names = topology.twins().nodes();
        Map<String, Future<Sighting>> asked = new HashMap<>();
        Map<String, Future<Stored>> opened = new HashMap<>();
        for (String name : names) {
            asked.put(name, start(() -> sight(name)));
            opened.put(name, start(() -> stored(name)));
        }
        Map<String, Sighting> sightings = new HashMap<>();
        Map<String, Stored> logs = new HashMap<>();
        List<NodeStatus> nodes = new ArrayList<>();
        for (String name : names) {
            Sighting sighting = answer(
                    requireNonNull(asked.get(name)),
                    deadline,
                    "node " + name,
                    failure -> Sighting.blank(failure, topology.twins().into(name)));
            Stored log = answer(
                    requireNonNull(opened.get(name)),
                    deadline,
                    "the store's log of " + name,
                    failure -> new Stored(0, null, failure));
            sightings.put(name, sighting);
            logs.put(name, log);
            nodes.add(node(name, sighting, log));
        }
        return new Status(
                nodes,
                topology.subscriptions().stream()
                        .map(subscription -> subscription(
                                subscription,
                                requireNonNull(sightings.get(subscription.publisher())),
                                requireNonNull(sightings.get(subscription.subscriber())),
                                requireNonNull(logs.get(subscription.publisher()))
                                        .head()))
                        .toList());
    }

    private Sighting sight(String name) {
        try (Control control = topology.node(name).openControl()) {
            return Sighting.of(control.console(), topology.twins().into(name));
        }
    }

    private Stored stored(String name) {
        long bytes = store.sizeBytes(name);
        if (bytes == 0) {
            // Opening would create the log.
            return new Stored(0, null, null);
        }
        try (ChangeLog log = store.open(name)) {
            return new Stored(bytes, log.head().orElse(null), null);
        }
    }

    private NodeStatus node(String name, Sighting sighting, Stored log) {
        List<Problem> problems = new ArrayList<>();
        Stream.of(sighting.failure(), log.failure()).filter(Objects::nonNull).forEach(problems::add);
        String address = topology.node(name).address();
        boolean storeUsable = log.failure() == null;
        NodeState state = sighting.state();
        if (state == null) {
            NodeStatus.State absent =
                    sighting.failure() == null ? NodeStatus.State.NOT_SET_UP : NodeStatus.State.UNREACHABLE;
            return new NodeStatus(name, address, absent, 0, storeUsable, log.bytes(), 0, 0, problems);
        }
        NodeState.Feed feed = state.feed();
        if (feed != null && feed.gap() != null) {
            problems.add(feed.gap());
        }
        problems.addAll(state.problems());
        state.agents().stream()
                .filter(agent -> !agent.name().equals(sighting.distributor().name()))
                .flatMap(agent -> Stream.ofNullable(agent.problem()))
                .forEach(problems::add);
        return new NodeStatus(
                name,
                address,
                state.ready() ? NodeStatus.State.READY : NodeStatus.State.SETTING_UP,
                feed == null ? 0 : feed.retainedBytes(),
                storeUsable,
                log.bytes(),
                state.conflicts(),
                state.rechecks(),
                problems);
    }

    private static SubscriptionStatus subscription(
            Subscription subscription, Sighting publisher, Sighting subscriber, @Nullable LogHead head) {
        Diagnosis diagnosis = Diagnosis.of(subscription, publisher, subscriber);
        NodeState source = publisher.state();
        NodeState target = subscriber.state();
        NodeState.Delivery delivery =
                target == null ? null : target.deliveries().get(subscription.name());
        Duration lag = null;
        if (delivery != null && head != null && head.history().equals(delivery.publisherId())) {
            if (head.last().isAfter(delivery.position())) {
                lag = Duration.of(Math.max(0, head.lastMicros() - delivery.deliveredMicros()), ChronoUnit.MICROS);
            } else if (publisher.logReader().alive()) {
                lag = Duration.ZERO;
            }
        }
        return new SubscriptionStatus(
                subscription,
                diagnosis.state(),
                lag,
                source == null || source.feed() == null ? 0 : source.feed().unreleasedBytes(),
                diagnosis.problem(),
                target == null
                        ? List.of()
                        : target.skipped().stream()
                                .filter(skipped -> skipped.subscription().equals(subscription.name()))
                                .toList());
    }

    private static <T> Future<T> start(Supplier<T> question) {
        FutureTask<T> task = new FutureTask<>(question::get);
        Thread thread = new Thread(task, "status");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private <T> T answer(Future<T> future, long deadline, String subject, Function<Problem, T> failed)
            throws InterruptedException {
        try {
            return future.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            return failed.apply(new Problem(
                    subject + " gave no answer within " + patience.toMillis() + " ms",
                    "Check that it is up, can be reached and is not overloaded."));
        } catch (ExecutionException e) {
            if (e.getCause() instanceof GemelException failure) {
                return failed.apply(failure.problem());
            }
            throw new IllegalStateException(e.getCause());
        }
    }
}
