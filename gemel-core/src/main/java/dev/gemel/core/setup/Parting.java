package dev.gemel.core.setup;

import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.Installer;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes Gemel out of the twins. */
final class Parting {
    private static final int IDLE_POLLS = 20;
    private static final Duration IDLE_POLL = Duration.ofMillis(100);

    private final Pair pair;
    private final Store store;

    Parting(Pair pair, Store store) {
        this.pair = pair;
        this.store = store;
    }

    /** Returns a problem for each node that could not be cleaned. */
    List<Problem> remove() {
        if (pair.reached().isEmpty()) {
            pair.requireWhole();
        }
        List<String> nodes = pair.isOneDatabase() ? List.of(pair.rules().first()) : pair.reached();
        for (String name : nodes) {
            if (!becomesIdle(name)) {
                throw new GemelException(
                        GemelException.Kind.REFUSED,
                        "node " + name + ": Gemel is running on it",
                        "Stop `gemel run` first.");
            }
        }
        Map<String, Map<TableName, Long>> used = new HashMap<>();
        nodes.forEach(name -> used.put(name, pair.installer(name).generators()));
        List<Problem> left = new ArrayList<>();
        for (Problem problem : new Findings(pair.unreachable(), pair.refusals(), false).obstacles()) {
            left.add(new Problem(
                    problem.message()
                            + "; Gemel is still installed there, and keeps that server from releasing its log",
                    "Run `gemel remove` again when the node is back."));
        }
        for (String name : nodes) {
            try {
                Installer installer = pair.installer(name);
                Map<TableName, Long> twins = used.get(pair.rules().other(name));
                installer.uninstall(twins != null ? twins : installer.twinsGenerators());
            } catch (GemelException e) {
                left.add(e.problem());
            }
        }
        pair.rules().nodes().forEach(store::discard);
        return left;
    }

    /** A server takes a moment to notice that a process is gone. */
    private boolean becomesIdle(String name) {
        for (int i = 0; i < IDLE_POLLS; i++) {
            if (pair.installer(name).tryLock() && !pair.examiner(name).hasAgents()) {
                return true;
            }
            Pair.pause(IDLE_POLL);
        }
        return false;
    }
}
