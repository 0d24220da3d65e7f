package dev.gemel.core.control;

import dev.gemel.core.control.SubscriptionStatus.State;
import dev.gemel.core.engine.AgentState;
import dev.gemel.core.engine.NodeState;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Subscription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription's state, worked out from what its two nodes show. The gravest finding comes first. */
record Diagnosis(State state, @Nullable Problem problem) {
    static Diagnosis of(Subscription subscription, Sighting publisher, Sighting subscriber) {
        String name = subscription.name();
        List<AgentState> agents = List.of(subscriber.distributor(), publisher.logReader());
        NodeState source = publisher.state();
        NodeState target = subscriber.state();
        for (AgentState agent : agents) {
            if (agent.blocked()) {
                return new Diagnosis(State.BLOCKED, agent.problem());
            }
        }
        if (source != null && source.feed() != null && source.feed().gap() != null) {
            return new Diagnosis(State.BLOCKED, source.feed().gap());
        }
        if (subscriber.distributor().paused()) {
            return found(State.PAUSED, name + " is paused", "Go on with `gemel resume " + name + "`.");
        }
        Problem failure = subscriber.failure() != null ? subscriber.failure() : publisher.failure();
        if (failure != null) {
            return new Diagnosis(subscriber.distributor().alive() ? State.RETRYING : State.UNKNOWN, failure);
        }
        if (source == null || target == null) {
            return found(State.NOT_SET_UP, "the twins are not set up", "Start `gemel run`.");
        }
        if (!source.ready() || !target.ready()) {
            return found(
                    State.COPYING,
                    "the first copy is not finished",
                    "Let `gemel run` finish it, or start it again; `gemel wait` returns when it is done.");
        }
        NodeState.Delivery delivery = target.deliveries().get(name);
        if (delivery == null || !delivery.publisherId().equals(source.id())) {
            return found(
                    State.BLOCKED,
                    "node " + subscription.subscriber() + " has no subscription " + name + " to this installation of "
                            + subscription.publisher(),
                    "Check the nodes' names and URLs. If a node was replaced, copy the other over it with"
                            + " `gemel reinit SUBSCRIPTION`.");
        }
        for (AgentState agent : agents) {
            if (agent.problem() != null) {
                // An agent holds no lock between two tries, so a report outweighs a missing lock.
                return new Diagnosis(
                        agents.stream().anyMatch(AgentState::alive) ? State.RETRYING : State.STOPPED, agent.problem());
            }
        }
        if (!agents.stream().allMatch(AgentState::alive)) {
            return found(State.STOPPED, name + " is not running", "Start `gemel run`, or read its log if it runs.");
        }
        return new Diagnosis(State.RUNNING, null);
    }

    private static Diagnosis found(State state, String message, String remedy) {
        return new Diagnosis(state, new Problem(message, remedy));
    }
}
