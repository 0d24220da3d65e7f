package dev.gemel.core.control;

import dev.gemel.core.control.SubscriptionStatus.State;
import dev.gemel.core.engine.AgentState;
import dev.gemel.core.engine.Bookmarks.Bookmark;
import dev.gemel.core.engine.Control;
import dev.gemel.core.engine.NodeState;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Channel;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One channel of a notification.
 *
 * @param sent how many changes its receiver has taken
 */
public record NotificationStatus(
        Channel channel,
        State state,
        long sent,
        @Nullable Instant sentAt,
        @Nullable Problem problem,
        List<NodeState.Skipped> skipped) {

    /** What its home says; empty for a login that is no administrator. */
    static Optional<NotificationStatus> read(Channel channel, Control home, @Nullable NodeState node) {
        if (home.isReady() && !home.lookout().isAdministrator()) {
            return Optional.empty();
        }
        String name = channel.notification().name();
        Optional<Bookmark> bookmark = home.bookmarks().of(channel);
        if (node == null || bookmark.isEmpty()) {
            return Optional.of(absent(
                    channel,
                    State.NOT_SET_UP,
                    new Problem("notification " + name + " is not set up", "Start or restart `gemel run`.")));
        }
        AgentState agent = home.console().agent(channel.agent());
        State state = agent.blocked() ? State.BLOCKED : State.RETRYING;
        Problem problem = agent.problem();
        if (agent.paused() && !agent.blocked()) {
            state = State.PAUSED;
            problem = new Problem("notification " + name + " is paused", "Go on with `gemel resume " + name + "`.");
        } else if (problem == null && agent.alive()) {
            state = State.RUNNING;
        } else if (problem == null) {
            state = State.STOPPED;
            problem = new Problem(
                    "notification " + name + " is not running", "Start `gemel run`, or read its log if it runs.");
        }
        return Optional.of(new NotificationStatus(
                channel,
                state,
                bookmark.get().sent(),
                bookmark.get().sentAt(),
                problem,
                node.skipped().stream()
                        .filter(skipped -> skipped.subscription().equals(channel.agent()))
                        .toList()));
    }

    static NotificationStatus absent(Channel channel, State state, Problem problem) {
        return new NotificationStatus(channel, state, 0, null, problem, List.of());
    }

    public boolean healthy() {
        return state == State.RUNNING;
    }
}
