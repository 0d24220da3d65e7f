package dev.gemel.core.agent;

import java.time.Duration;

/** One run of an agent, as its supervisor sees it. Resting and working are its heartbeats. */
public interface Shift {
    boolean isOver();

    /** Waits, less if the shift ends; returns whether it goes on. */
    boolean rest(Duration duration);

    /** Tells that the agent works, which clears its reported problem and its back-off. Cheap to repeat. */
    void working();

    /** Runs a task that may take hours with no heartbeat, because other threads or programs do its work. */
    default void atLength(Runnable task) {
        task.run();
    }

    /** Names what frees the agent's thread from a blocking call when the shift ends. */
    void onEnd(Runnable interruption);
}
