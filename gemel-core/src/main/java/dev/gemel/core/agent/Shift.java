package dev.gemel.core.agent;

import java.time.Duration;

/** One run of an agent, as its supervisor sees it. */
public interface Shift {
    boolean isOver();

    /** Waits, less if the shift ends; returns whether it goes on. */
    boolean rest(Duration duration);

    /** Tells that the agent works, which clears its reported problem and its back-off. Cheap to repeat. */
    void working();

    /** Names what frees the agent's thread from a blocking call when the shift ends. */
    void onEnd(Runnable interruption);
}
