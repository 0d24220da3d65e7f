package dev.gemel.core.engine;

import dev.gemel.core.change.Position;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Subscription;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the jobs read and change in a node. Only {@link #installation} works before the node is installed. */
public interface Upkeep {
    /** Names the installation, which is the history that its subscribers follow; empty until it is ready. */
    Optional<UUID> installation();

    /** The subscriptions that the node serves, by name. */
    Map<String, Standing> standings();

    /** Gives each subscription a standing if it has none, and starts the time of one that is active anew. */
    void enrol(List<Subscription> subscriptions, Instant now);

    void heard(String subscription, @Nullable Position position, Instant at);

    /** Changes a standing, unless someone else has just done so. */
    boolean retire(String subscription, Standing.State from, Standing.State to);

    /** How far the node has applied a subscription; empty if it follows another history, or none. */
    Optional<Position> position(Subscription subscription, UUID history);

    /** Whether a subscription into the node has no whole copy yet. */
    boolean isCopying(Subscription subscription);

    /** Makes all that the node has applied safe from a crash. */
    void flush();

    /** How many of the newest {@code limit} conflicts were logged after a time. */
    long conflictsAfter(Instant time, long limit);

    /** Deletes older conflicts, and returns how many. */
    long forgetConflicts(Instant before);

    /** Deletes the tokens that nobody waits for any more. */
    void forgetTokens();

    /** The alerts that the node itself holds, by subject. */
    Map<String, Problem> alerts();

    /** Captures and sends the tables that escaped capture, and returns how many. */
    int adoptStrays();

    /** What keeps changes from being captured. */
    List<Problem> defects();

    /** Whether the node is at work on a statement of Gemel's that has already taken a while. */
    boolean runsLongStatement();
}
