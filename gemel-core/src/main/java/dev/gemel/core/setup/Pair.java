package dev.gemel.core.setup;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.engine.Examiner;
import dev.gemel.core.engine.Installer;
import dev.gemel.core.engine.Node;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Topology;
import dev.gemel.core.topology.TwinRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Installers on both twins, as far as they can be reached. */
final class Pair implements AutoCloseable {
    private static final Duration LOCK_POLL = Duration.ofMillis(200);

    private final Topology topology;
    private final Map<String, Installer> installers = new ConcurrentHashMap<>();
    private final List<GemelException> failures = new ArrayList<>();

    Pair(Topology topology) {
        this.topology = topology;
        // Side by side, so that two nodes that are down cost one timeout.
        List<CompletableFuture<Optional<GemelException>>> attempts = rules().nodes().stream()
                .map(name -> CompletableFuture.supplyAsync(() -> connect(name), Pair::inBackground))
                .toList();
        attempts.forEach(attempt -> attempt.join().ifPresent(failures::add));
    }

    private Optional<GemelException> connect(String name) {
        try {
            installers.put(name, topology.node(name).openInstaller());
            return Optional.empty();
        } catch (GemelException e) {
            return Optional.of(e);
        }
    }

    TwinRules rules() {
        return topology.twins();
    }

    Node node(String name) {
        return topology.node(name);
    }

    Installer installer(String name) {
        return requireNonNull(installers.get(name), name);
    }

    Examiner examiner(String name) {
        return installer(name).examiner();
    }

    /** The names of the twins that answered, the first one first. */
    List<String> reached() {
        return rules().nodes().stream().filter(installers::containsKey).toList();
    }

    List<Problem> unreachable() {
        return failures.stream()
                .filter(GemelException::isTransient)
                .map(GemelException::problem)
                .toList();
    }

    /** Why a node that did answer cannot be used. */
    List<Problem> refusals() {
        return failures.stream()
                .filter(e -> !e.isTransient())
                .map(GemelException::problem)
                .toList();
    }

    boolean isWhole() {
        return failures.isEmpty();
    }

    void requireWhole() {
        new Findings(unreachable(), refusals(), false).require();
    }

    boolean isOneDatabase() {
        return isWhole() && examiner(rules().first()).isSameDatabase(examiner(rules().second()));
    }

    /** Always in the same order, so that two processes cannot hold one lock each. */
    boolean tryLock() {
        return reached().stream().allMatch(name -> installer(name).tryLock());
    }

    void lock(CopyProgress progress) {
        if (!tryLock()) {
            progress.report(CopyProgress.Phase.WAITING);
            do {
                pause(LOCK_POLL);
            } while (!tryLock());
        }
    }

    /** Does the work on a thread of its own, since one that waits for a server does not notice an interrupt. */
    void interruptibly(Runnable work) {
        var task = new FutureTask<>(work, true);
        inBackground(task);
        try {
            task.get();
        } catch (InterruptedException e) {
            task.cancel(true);
            installers.values().forEach(Installer::abort);
            throw interrupted();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        }
    }

    static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    private static GemelException interrupted() {
        Thread.currentThread().interrupt();
        return new GemelException(
                GemelException.Kind.UNAVAILABLE, "set-up was interrupted", "Run the command again; it carries on.");
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "gemel-setup");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        installers.values().forEach(Installer::close);
    }
}
