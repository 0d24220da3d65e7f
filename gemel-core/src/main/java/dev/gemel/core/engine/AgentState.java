package dev.gemel.core.engine;

import dev.gemel.core.error.Problem;
import org.jspecify.annotations.Nullable;

/**
 * An agent's orders and its last report, which outlive its process.
 *
 * @param alive whether some process holds its lock
 * @param problem why it is blocked or retrying; null if it is well
 */
public record AgentState(
        String name,
        boolean alive,
        boolean paused,
        boolean blocked,
        @Nullable Problem problem) {
    /** An agent that has never reported. */
    public static AgentState silent(String name, boolean alive) {
        return new AgentState(name, alive, false, false, null);
    }
}
