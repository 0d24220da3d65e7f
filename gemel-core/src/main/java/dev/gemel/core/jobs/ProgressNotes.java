package dev.gemel.core.jobs;

import dev.gemel.core.agent.Supervisor;
import dev.gemel.core.change.Position;
import dev.gemel.core.store.LogHead;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Puts each agent's position into the history when it has moved, at most once a minute. */
final class ProgressNotes {
    private static final Duration PAUSE = Duration.ofMinutes(1);

    private final Site site;
    private final Map<Supervisor, Noted> noted = new HashMap<>();

    private record Noted(Position position, Instant at) {}

    ProgressNotes(Site site) {
        this.site = site;
    }

    void take(RollCall call) {
        for (Supervisor agent : site.agents()) {
            LogHead head = call.heads().get(agent.node());
            if (agent.isLogReader() && head != null) {
                note(agent, head.last(), "has read up to " + head.last());
            }
            for (RollCall.Line line : call.lines()) {
                if (line.subscription().name().equals(agent.name()) && line.position() != null) {
                    note(
                            agent,
                            line.position(),
                            "has applied up to " + line.position()
                                    + (line.waiting().toSeconds() > 0
                                            ? ", and is " + Words.span(line.waiting()) + " behind"
                                            : ""));
                }
            }
        }
    }

    private void note(Supervisor agent, Position position, String message) {
        Instant now = site.clock().instant();
        Noted last = noted.get(agent);
        if ((last == null
                        || (!last.position().equals(position)
                                && Duration.between(last.at(), now).abs().compareTo(PAUSE) >= 0))
                && agent.progress(message)) {
            noted.put(agent, new Noted(position, now));
        }
    }
}
