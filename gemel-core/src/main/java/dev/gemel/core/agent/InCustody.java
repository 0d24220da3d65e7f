package dev.gemel.core.agent;

import dev.gemel.core.engine.Node;
import java.time.Duration;
import java.util.OptionalLong;

/** Lets an agent work for as long as its source's log is this process's. */
record InCustody(LogAgent agent, Custody custody) implements Agent {
    private static final Duration PATIENCE = Duration.ofMillis(500);

    @Override
    public String name() {
        return agent.name();
    }

    @Override
    public Node home() {
        return agent.home();
    }

    @Override
    public void run(Shift shift) {
        OptionalLong term = custody.term(PATIENCE);
        if (term.isPresent()) {
            agent.run(
                    shift, () -> !shift.isOver() && custody.term(Duration.ZERO).equals(term));
        }
    }
}
