package dev.gemel.core.control;

import dev.gemel.core.agent.Threads;
import dev.gemel.core.engine.Control;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Topology;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Control connections for any thread. Up to two for each node are kept, so that regular looks cost little. */
public final class Switchboard implements AutoCloseable {
    private static final int KEPT = 2;

    private final Topology topology;
    private final Map<String, Deque<Control>> idle = new HashMap<>();
    private boolean closed;

    /** What some nodes said, and why the others did not. */
    public record Answers<T>(Map<String, T> given, Map<String, Problem> missing) {}

    public Switchboard(Topology topology) {
        this.topology = topology;
    }

    /** One that keeps no connection, and so needs no closing. */
    public static Switchboard direct(Topology topology) {
        Switchboard direct = new Switchboard(topology);
        direct.close();
        return direct;
    }

    /** The work must be safe to repeat: a connection that was kept may have been cut meanwhile. */
    public <T> T use(String node, Function<Control, T> work) {
        Control kept = take(node);
        if (kept != null) {
            try {
                return use(node, kept, work);
            } catch (GemelException failure) {
                if (failure.kind() != GemelException.Kind.UNAVAILABLE) {
                    throw failure;
                }
            }
        }
        return use(node, topology.node(node).openControl(), work);
    }

    /** Asks several nodes at once, and gives up on those that stay silent. */
    public <T> Answers<T> ask(Collection<String> nodes, Duration patience, BiFunction<String, Control, T> question)
            throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        Map<String, FutureTask<T>> asked = new LinkedHashMap<>();
        for (String node : nodes) {
            asked.put(node, new FutureTask<>(() -> use(node, control -> question.apply(node, control))));
        }
        asked.values().forEach(Threads.DAEMONS::execute);
        Answers<T> answers = new Answers<>(new LinkedHashMap<>(), new LinkedHashMap<>());
        for (Map.Entry<String, FutureTask<T>> each : asked.entrySet()) {
            try {
                answers.given()
                        .put(each.getKey(), each.getValue().get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS));
            } catch (TimeoutException e) {
                answers.missing()
                        .put(
                                each.getKey(),
                                new Problem(
                                        "node " + each.getKey() + " gave no answer within " + patience.toSeconds()
                                                + " s",
                                        "Check that it is up, can be reached and is not overloaded."));
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof GemelException failure)) {
                    throw new IllegalStateException(e.getCause());
                }
                answers.missing().put(each.getKey(), failure.problem());
            }
        }
        return answers;
    }

    private <T> T use(String node, Control control, Function<Control, T> work) {
        boolean kept = false;
        try {
            T result = work.apply(control);
            kept = keep(node, control);
            return result;
        } finally {
            if (!kept) {
                control.close();
            }
        }
    }

    private synchronized @Nullable Control take(String node) {
        return idleOf(node).pollLast();
    }

    private synchronized boolean keep(String node, Control control) {
        return !closed && idleOf(node).size() < KEPT && idleOf(node).add(control);
    }

    private Deque<Control> idleOf(String node) {
        return idle.computeIfAbsent(node, name -> new ArrayDeque<>());
    }

    @Override
    public synchronized void close() {
        closed = true;
        idle.values().forEach(controls -> controls.forEach(Control::close));
        idle.clear();
    }
}
