package dev.gemel.postgres.connect;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cuts one connection if it hangs. A time-out would not do, since an index build is silent for hours, so after a while
 * without a byte this asks the server what the backend is doing. A connection that waits for nothing has no timer.
 */
final class Watch {
    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
    private static final long NOT_WAITING = Long.MIN_VALUE;

    /** After this much unanswered data, a slow link looks like a silent one while the system's buffers drain. */
    private static final long BULK_BYTES = 256 << 10;

    private final Watchdog watchdog;
    private final Backend backend;
    private final Socket socket;
    private final boolean probed;
    private final AtomicBoolean timerSet = new AtomicBoolean();
    private final AtomicLong unansweredBytes = new AtomicLong();
    private volatile long waitingSinceNanos = NOT_WAITING;
    private volatile boolean cut;

    Watch(Watchdog watchdog, Backend backend, Socket socket, boolean probed) {
        this.watchdog = watchdog;
        this.backend = backend;
        this.socket = socket;
        this.probed = probed;
    }

    /** A write of this size begins, or a read if it is zero. */
    void waiting(int sendingBytes) {
        unansweredBytes.addAndGet(sendingBytes);
        waitingSinceNanos = System.nanoTime();
        if (probed && !timerSet.get() && timerSet.compareAndSet(false, true)) {
            Watchdog.after(watchdog.patience(false), this::check);
        }
    }

    void moved(int sentBytes) {
        waitingSinceNanos = NOT_WAITING;
        if (sentBytes == 0) {
            unansweredBytes.set(0);
        }
    }

    boolean hasCut() {
        return cut;
    }

    void closed() {
        watchdog.abandon(backend);
    }

    private void check() {
        long since = waitingSinceNanos;
        if (since == NOT_WAITING) {
            timerSet.set(false);
            // A wait that began just now found the timer still set.
            if (waitingSinceNanos != NOT_WAITING && timerSet.compareAndSet(false, true)) {
                Watchdog.after(watchdog.patience(false), this::check);
            }
            return;
        }
        boolean bulk = unansweredBytes.get() >= BULK_BYTES;
        Duration patience = watchdog.patience(bulk);
        Duration silence = Duration.ofNanos(System.nanoTime() - since);
        if (silence.compareTo(patience) < 0) {
            Watchdog.after(patience.minus(silence), this::check);
        } else if (watchdog.isWorking(backend, silence) || waitingSinceNanos != since) {
            Watchdog.after(patience, this::check);
        } else {
            cutConnection(silence);
            watchdog.afterCut(backend, bulk);
        }
    }

    private void cutConnection(Duration silence) {
        LOG.warn(
                "A connection to {} has been silent for {} s with no work under way; cutting it.",
                backend.endpoint(),
                silence.toSeconds());
        cut = true;
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Closing the socket failed", e);
        }
    }
}
