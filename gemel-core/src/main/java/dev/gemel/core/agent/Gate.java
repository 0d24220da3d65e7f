package dev.gemel.core.agent;

import dev.gemel.core.engine.Control;
import dev.gemel.core.engine.Node;
import dev.gemel.core.engine.Standing;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.Subscription;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a distribution agent off a subscription that is deactivated or has expired. */
final class Gate implements Agent {
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

    /** What is stored can be delivered while the publisher is down, so its answer is not waited for. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Agent agent;
    private final Subscription subscription;
    private final Node publisher;
    private volatile Standing.State state = Standing.State.ACTIVE;
    private volatile boolean asked;

    Gate(Agent agent, Subscription subscription, Node publisher) {
        this.agent = agent;
        this.subscription = subscription;
        this.publisher = publisher;
    }

    @Override
    public String name() {
        return agent.name();
    }

    @Override
    public Node home() {
        return agent.home();
    }

    /** Takes what the publisher says, and returns whether that is news. */
    boolean learn(Standing.State told) {
        Standing.State before = state;
        state = told;
        return before != told;
    }

    @Override
    public void run(Shift shift) {
        if (!asked || state != Standing.State.ACTIVE) {
            asked = true;
            state = CompletableFuture.supplyAsync(this::ask, Threads.DAEMONS)
                    .completeOnTimeout(state, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
        state.problem(subscription).ifPresent(problem -> {
            throw new GemelException(GemelException.Kind.GAP, problem.message(), problem.remedy());
        });
        agent.run(shift);
    }

    private Standing.State ask() {
        try (Control control = publisher.openControl()) {
            Standing standing = control.isReady() ? control.upkeep().standings().get(subscription.name()) : null;
            return standing == null ? Standing.State.ACTIVE : standing.state();
        } catch (GemelException failure) {
            LOG.debug("{}: its standing cannot be read", subscription.name(), failure);
            return state;
        }
    }
}
