package dev.gemel.core.control;

import dev.gemel.core.engine.AgentState;
import dev.gemel.core.engine.Console;
import dev.gemel.core.engine.Control;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Topology;
import dev.gemel.core.topology.TwinRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Waits until the twins are set up and all that was committed so far is applied on both. For one use. */
public final class Waiter {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration RETRY = Duration.ofMillis(100);
    private static final Duration LOOK_AT_AGENTS = Duration.ofMillis(250);

    /** Long enough for an agent that has just been started or resumed to take back an old report. */
    private static final Duration BLOCKED_FOR_GOOD = Duration.ofSeconds(5);

    /**
     * A recheck of the schema spawns those of tables, these those of keys, and a key that moved is queued again. The
     * limit lets the wait end while new conflicts keep coming.
     */
    private static final int RECHECK_GENERATIONS = 5;

    /** Longer than the longest back-off of an agent. */
    private static final Duration RECOVERY = Duration.ofSeconds(3);

    private final Topology topology;
    private volatile boolean inSync;
    private volatile Problem waitingFor = new Problem("a connection to the nodes", "Check that they can be reached.");

    public Waiter(Topology topology) {
        this.topology = topology;
    }

    /** Returns what stands in the way, after the time-out or as soon as that needs a person; empty once in sync. */
    public Optional<Problem> await(Duration timeout) throws InterruptedException {
        // On a thread of its own, so that a node that hangs cannot outlast the time-out.
        FutureTask<Optional<Problem>> task = new FutureTask<>(this::persist);
        Thread thread = new Thread(task, "wait");
        thread.setDaemon(true);
        thread.start();
        try {
            return task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            Problem last = waitingFor;
            return inSync
                    ? Optional.empty()
                    : Optional.of(new Problem("timed out waiting for " + last.message(), last.remedy()));
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } finally {
            task.cancel(true);
        }
    }

    private Optional<Problem> persist() throws InterruptedException {
        TwinRules twins = topology.twins();
        while (true) {
            try (Control first = topology.node(twins.first()).openControl();
                    Control second = topology.node(twins.second()).openControl()) {
                settle(List.of(new Twin(twins.first(), first), new Twin(twins.second(), second)));
                return Optional.empty();
            } catch (Blocked blocked) {
                return Optional.of(blocked.problem);
            } catch (GemelException e) {
                if (e.kind() == GemelException.Kind.USAGE) {
                    throw e;
                }
                // A node that restarts, or is being installed or reinitialized, fails in many ways.
                waitingFor = new Problem("the nodes: " + e.getMessage(), e.remedy());
                Thread.sleep(RETRY.toMillis());
            }
        }
    }

    private void settle(List<Twin> twins) throws InterruptedException, Blocked {
        for (Twin twin : twins) {
            while (!twin.control().isReady()) {
                waitingFor = new Problem(
                        "node " + twin.name() + " to be set up",
                        "Start `gemel run`; if it runs, its log shows how far the first copy is.");
                Thread.sleep(RETRY.toMillis());
            }
        }
        passTokens(twins);
        int generations = 0;
        while (generations < RECHECK_GENERATIONS && outlastRechecks(twins)) {
            generations++;
        }
        if (generations > 0) {
            passTokens(twins);
        }
        inSync = true;
        letAgentsRecover(twins);
    }

    /** After an outage one agent may be back before another, and a {@code status} that follows would still say so. */
    private static void letAgentsRecover(List<Twin> twins) throws InterruptedException {
        long began = System.nanoTime();
        while (System.nanoTime() - began < RECOVERY.toNanos() && reports(twins).anyMatch(agent -> !agent.blocked())) {
            Thread.sleep(RETRY.toMillis());
        }
    }

    private static Stream<AgentState> reports(List<Twin> twins) {
        return twins.stream()
                .flatMap(twin -> twin.control().console().agents().stream())
                .filter(agent -> agent.problem() != null);
    }

    private void passTokens(List<Twin> twins) throws InterruptedException, Blocked {
        List<UUID> tokens =
                twins.stream().map(twin -> twin.control().sendToken()).toList();
        for (int i = 0; i < 2; i++) {
            UUID token = tokens.get(i);
            Twin target = twins.get(1 - i);
            poll(
                    twins,
                    "the changes of " + twins.get(i).name() + " to reach " + target.name(),
                    () -> target.control().hasToken(token));
        }
    }

    /** Waits for the rechecks that are pending now; returns whether there were any. */
    private boolean outlastRechecks(List<Twin> twins) throws InterruptedException, Blocked {
        Map<Twin, Long> newest = new LinkedHashMap<>();
        for (Twin twin : twins) {
            twin.control().console().rechecks().ifPresent(span -> newest.put(twin, span.newest()));
        }
        for (Map.Entry<Twin, Long> pending : newest.entrySet()) {
            Console console = pending.getKey().control().console();
            poll(
                    twins,
                    "the recheck of conflicts on " + pending.getKey().name(),
                    () -> console.rechecks()
                            .filter(span -> span.oldest() <= pending.getValue())
                            .isEmpty());
        }
        return !newest.isEmpty();
    }

    private void poll(List<Twin> twins, String goal, BooleanSupplier reached) throws InterruptedException, Blocked {
        Problem plain = new Problem(goal, "Allow more time with --timeout; `gemel status` shows the lag.");
        waitingFor = plain;
        long lookedAt = System.nanoTime();
        long flowedAt = lookedAt;
        while (!reached.getAsBoolean()) {
            Thread.sleep(POLL.toMillis());
            if (System.nanoTime() - lookedAt < LOOK_AT_AGENTS.toNanos()) {
                continue;
            }
            lookedAt = System.nanoTime();
            Optional<Hindrance> hindrance = hindrance(twins);
            waitingFor = hindrance
                    .map(found -> new Problem(
                            goal + ": " + found.problem().message(),
                            found.problem().remedy()))
                    .orElse(plain);
            if (hindrance.isEmpty() || !hindrance.get().blocked()) {
                flowedAt = lookedAt;
            } else if (lookedAt - flowedAt > BLOCKED_FOR_GOOD.toNanos()) {
                throw new Blocked(hindrance.get().problem());
            }
        }
    }

    /** The gravest thing that keeps an agent from working. */
    private Optional<Hindrance> hindrance(List<Twin> twins) {
        List<Hindrance> found = new ArrayList<>();
        for (Twin twin : twins) {
            Console console = twin.control().console();
            String subscription = topology.twins().into(twin.name()).name();
            hindrance(console.agent(subscription), subscription).ifPresent(found::add);
            hindrance(console.agent(Sighting.LOG_READER), "the log reader of " + twin.name())
                    .ifPresent(found::add);
        }
        // The other agents do not hold up the flow of changes, so they explain a wait but never end one.
        reports(twins)
                .flatMap(agent -> hindrance(agent, agent.name()).stream())
                .forEach(other -> found.add(new Hindrance(other.problem(), false)));
        return found.stream()
                .filter(Hindrance::blocked)
                .findFirst()
                .or(() -> found.stream().findFirst());
    }

    private static Optional<Hindrance> hindrance(AgentState agent, String subject) {
        Problem reported = agent.problem();
        if (reported != null) {
            String state = agent.blocked() ? " is blocked: " : " is retrying: ";
            return Optional.of(new Hindrance(
                    new Problem(subject + state + reported.message(), reported.remedy()), agent.blocked()));
        }
        if (agent.paused()) {
            return Optional.of(new Hindrance(
                    new Problem(subject + " is paused", "Go on with `gemel resume " + agent.name() + "`."), false));
        }
        return agent.alive()
                ? Optional.empty()
                : Optional.of(new Hindrance(new Problem(subject + " is not running", "Start `gemel run`."), false));
    }

    private record Twin(String name, Control control) {}

    private record Hindrance(Problem problem, boolean blocked) {}

    private static final class Blocked extends Exception {
        private final Problem problem;

        Blocked(Problem problem) {
            super(problem.message());
            this.problem = problem;
        }
    }
}
