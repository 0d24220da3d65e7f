package dev.gemel.store.sqlite;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** What the handles on one file share within a process. SQLite alone would have them sleep and poll for each other. */
final class Neighbours {
    private static final Map<Path, Neighbours> BY_FILE = new ConcurrentHashMap<>();

    final AtomicInteger handles = new AtomicInteger();

    /** The open handles that have committed. With none, the writer is in another process. */
    final AtomicInteger writers = new AtomicInteger();

    private final Semaphore turn = new Semaphore(1, true);
    private long commits;

    private Neighbours() {}

    static Neighbours of(Path file) {
        return BY_FILE.computeIfAbsent(file, key -> new Neighbours());
    }

    /** Queues for the turn to write. An interrupted thread still gets one that is free. */
    boolean takeTurn(Duration patience) {
        try {
            return turn.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return turn.tryAcquire();
        }
    }

    void endTurn() {
        turn.release();
    }

    synchronized long commits() {
        return commits;
    }

    synchronized void announceCommit() {
        commits++;
        notifyAll();
    }

    synchronized void awaitCommitAfter(long seen, long nanos) throws InterruptedException {
        long deadline = System.nanoTime() + nanos;
        for (long left = nanos; commits == seen && left > 0; left = deadline - System.nanoTime()) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
    }
}
