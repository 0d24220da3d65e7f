package dev.gemel.core.broker;

import dev.gemel.core.error.Problem;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One queue, as its activation sees it. A line that has run the procedure is for that role alone from then on. */
public interface QueueLine extends Line {
    /** How many conversation groups have messages, counting no further than {@code most}. */
    int busyGroups(int most);

    /** Names the next message; empty if there is none. */
    Optional<String> head();

    /** Returns when there may be a message, or after a while. */
    void await(Duration patience);

    /** Runs the procedure in a transaction, if it is still to run as that role. Returns whether it took a message. */
    boolean activate(String role);

    /** Raises an alert about a kind of activation, or with null, clears it. */
    void alert(boolean external, @Nullable Problem problem);
}
