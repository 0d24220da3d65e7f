package dev.gemel.core.agent;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** Wakes a thread that looks for work only seldom while it has none. Rings do not add up. */
public final class Bell {
    private final BlockingQueue<Boolean> rung = new ArrayBlockingQueue<>(1);

    public void ring() {
        rung.offer(true);
    }

    /** Returns whether it has rung since the last wait. An interrupt ends the wait, and stays set. */
    public boolean await(Duration patience) {
        try {
            return rung.poll(patience.toNanos(), TimeUnit.NANOSECONDS) != null;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
