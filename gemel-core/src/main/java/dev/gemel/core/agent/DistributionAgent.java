package dev.gemel.core.agent;

import dev.gemel.core.apply.Applier;
import dev.gemel.core.apply.BatchLimits;
import dev.gemel.core.engine.Node;
import dev.gemel.core.engine.Target;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.store.ChangeLog;
import dev.gemel.core.store.Store;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.Topology;
import dev.gemel.core.twin.ConflictRule;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** Applies one subscription for as long as its shift lasts. */
final class DistributionAgent implements Agent {
    private static final Duration PATIENCE = Duration.ofMillis(500);
    private static final Duration TENDING = Duration.ofSeconds(1);
    private static final Duration YIELD = Duration.ofMillis(25);
    private static final Duration LONG_YIELDING = Duration.ofSeconds(30);

    private final Subscription subscription;
    private final Topology topology;
    private final Store store;
    private final Custody custody;
    private final Clock clock;

    DistributionAgent(Subscription subscription, Topology topology, Store store, Custody custody, Clock clock) {
        this.subscription = subscription;
        this.topology = topology;
        this.store = store;
        this.custody = custody;
        this.clock = clock;
    }

    @Override
    public String name() {
        return subscription.name();
    }

    @Override
    public Node home() {
        return topology.node(subscription.subscriber());
    }

    @Override
    public void run(Shift shift) {
        OptionalLong term = custody.term(PATIENCE);
        if (term.isEmpty()) {
            return;
        }
        try (Target target = home().openTarget(subscription);
                ChangeLog log = store.open(subscription.publisher())) {
            shift.onEnd(target::abort);
            UUID publisher = target.progress().publisher();
            if (log.head().filter(head -> !head.history().equals(publisher)).isPresent()) {
                throw new GemelException(
                        GemelException.Kind.UNAVAILABLE,
                        "subscription " + name() + " follows another installation of " + subscription.publisher()
                                + " than the store holds",
                        "If that lasts, run `gemel reinit " + name() + "`.");
            }
            try (Applier applier = new Applier(
                    target,
                    log,
                    subscription,
                    new ConflictRule(topology.twins(), subscription.subscriber()),
                    topology.node(subscription.publisher())::openRowReader,
                    BatchLimits.DEFAULT)) {
                deliver(applier, shift, () -> custody.term(Duration.ZERO).equals(term));
            }
        }
    }

    private void deliver(Applier applier, Shift shift, BooleanSupplier logIsCurrent) {
        Instant tended = Instant.MIN;
        Instant worked = clock.instant();
        int yields = 0;
        while (!shift.isOver() && logIsCurrent.getAsBoolean()) {
            Applier.Outcome outcome = applier.step(PATIENCE);
            Instant now = clock.instant();
            if (outcome == Applier.Outcome.YIELDED) {
                if (yields++ == 0) {
                    worked = now;
                }
                failIfStarved(worked, now);
                shift.rest(YIELD.multipliedBy(Math.min(yields, 20)));
            } else if (outcome != Applier.Outcome.RETRYING) {
                yields = 0;
                shift.working();
                if (Duration.between(tended, now).abs().compareTo(TENDING) >= 0) {
                    applier.tend(outcome != Applier.Outcome.APPLIED);
                    tended = now;
                }
                if (outcome == Applier.Outcome.PAUSED) {
                    shift.rest(PATIENCE);
                }
            }
        }
    }

    private void failIfStarved(Instant since, Instant now) {
        if (Duration.between(since, now).compareTo(LONG_YIELDING) > 0) {
            throw new GemelException(
                    GemelException.Kind.UNAVAILABLE,
                    "subscription " + name() + " keeps yielding to locks on " + subscription.subscriber(),
                    "End the long transaction there that holds rows or tables which the twin has changed.");
        }
    }
}
