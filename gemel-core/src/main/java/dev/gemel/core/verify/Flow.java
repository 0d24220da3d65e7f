package dev.gemel.core.verify;

import dev.gemel.core.engine.AgentState;
import dev.gemel.core.engine.Control;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.TwinRules;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A barrier that does not wait for replication that is stopped, paused or blocked, and remembers why it gave up. */
final class Flow implements Barrier {
    private static final String LOG_READER = "log-reader";
    private static final Duration LOOK_AFTER = Duration.ofMillis(500);

    private final TwinRules rules;
    private final Pair<Control> twins;
    private final Duration patience;
    private final Barrier tokens;
    private Duration sinceLook = Duration.ZERO;
    private @Nullable Problem stall;

    Flow(TwinRules rules, Pair<Control> twins, Duration patience) {
        this.rules = rules;
        this.twins = twins;
        this.patience = patience;
        this.tokens = new TokenBarrier(twins, patience, this::rest);
        this.stall = obstacle().orElse(null);
    }

    @Override
    public boolean pass() {
        if (stall == null && !tokens.pass() && stall == null) {
            stall = new Problem(
                    "changes did not cross within " + patience.toSeconds() + "s",
                    "Let replication catch up (`gemel wait`), or give a longer --timeout.");
        }
        return stall == null;
    }

    @Nullable
    Problem stall() {
        return stall;
    }

    static void sleep(Duration pause) {
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new GemelException(
                    GemelException.Kind.UNAVAILABLE, "the comparison was interrupted", "Run it again.", e);
        }
    }

    private boolean rest(Duration pause) {
        sleep(pause);
        sinceLook = sinceLook.plus(pause);
        if (sinceLook.compareTo(LOOK_AFTER) >= 0) {
            sinceLook = Duration.ZERO;
            stall = obstacle().orElse(null);
        }
        return stall == null;
    }

    private Optional<Problem> obstacle() {
        return obstacle(rules.first(), twins.first()).or(() -> obstacle(rules.second(), twins.second()));
    }

    private Optional<Problem> obstacle(String node, Control control) {
        if (!control.isReady()) {
            return Optional.of(new Problem("node " + node + " is not set up as a twin", "Start `gemel run`."));
        }
        for (String name : List.of(LOG_READER, rules.into(node).name())) {
            AgentState agent = control.console().agent(name);
            String title = name.equals(LOG_READER) ? "the log reader of " + node : name;
            if (agent.paused()) {
                return Optional.of(new Problem(title + " is paused", "Run `gemel resume " + name + "`."));
            } else if (agent.blocked()) {
                return Optional.of(new Problem(title + " is blocked", "`gemel status` shows why, and the remedy."));
            } else if (!agent.alive()) {
                return Optional.of(new Problem(title + " is not running", "Start `gemel run`."));
            }
        }
        return Optional.empty();
    }
}
