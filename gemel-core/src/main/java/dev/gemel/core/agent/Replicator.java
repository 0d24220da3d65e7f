package dev.gemel.core.agent;

import dev.gemel.core.keys.SequenceKeeper;
import dev.gemel.core.store.Store;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.Topology;
import dev.gemel.core.verify.Rechecker;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Runs all agents of a topology that is set up. */
public final class Replicator implements AutoCloseable {
    private static final Duration STOPPING = Duration.ofSeconds(5);

    private final List<Supervisor> supervisors;

    /** For twins alone. */
    public Replicator(Topology topology, Store store, Clock clock) {
        this(topology, store, clock, subscription -> {
            throw new IllegalArgumentException(subscription.name() + " needs an initializer");
        });
    }

    public Replicator(Topology topology, Store store, Clock clock, Function<Subscription, Initializer> initializers) {
        List<Agent> agents = new ArrayList<>();
        Map<String, Custody> custodies = new HashMap<>();
        for (Subscription subscription : topology.subscriptions()) {
            Custody custody = custodies.computeIfAbsent(subscription.publisher(), publisher -> {
                Custody made = new Custody();
                agents.add(new LogReader(topology.node(publisher), topology, store, made, clock));
                return made;
            });
            agents.add(new DistributionAgent(subscription, topology, store, custody, clock, initializers));
        }
        if (topology.hasTwins()) {
            agents.add(new Rechecker(topology));
            agents.add(new SequenceKeeper(topology));
        }
        supervisors = agents.stream().map(Supervisor::new).toList();
    }

    public void start() {
        supervisors.forEach(Supervisor::start);
    }

    /** Starts no more than one subscription needs. */
    public void startOnly(Subscription subscription) {
        supervisors.stream()
                .filter(supervisor -> supervisor.runs(LogReader.NAME, subscription.publisher())
                        || supervisor.runs(subscription.name(), subscription.subscriber()))
                .forEach(Supervisor::start);
    }

    /** Stops all agents. A batch under way is rolled back, and applied at the next start. */
    @Override
    public void close() {
        supervisors.forEach(Supervisor::stop);
        boolean interrupted = Thread.interrupted();
        try {
            for (Supervisor supervisor : supervisors) {
                supervisor.join(STOPPING);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
