package dev.gemel.cli.rig;

import java.time.Duration;

/** A command that goes on in the background, such as {@code gemel run}. */
public interface Run {
    Duration TIME_TO_STOP = Duration.ofSeconds(30);

    boolean isAlive();

    /** Asks it to stop, as SIGTERM does, and returns its exit code. */
    int stop();

    /** Ends it as abruptly as it can be ended. */
    void kill();
}
