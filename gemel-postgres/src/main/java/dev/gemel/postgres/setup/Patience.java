package dev.gemel.postgres.setup;

import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes locks without making the application wait. A request that waits holds up all that come after it, so each
 * try gives up well before the server would look for a deadlock's victim.
 */
final class Patience {
    private static final Logger LOG = LoggerFactory.getLogger(Patience.class);
    private static final int STEP_MILLIS = 50;
    private static final int MOST_STEPS = 8;
    private static final int TRIES_PER_NOTICE = 15;

    private final Session session;

    Patience(Session session) {
        this.session = session;
    }

    void inTransaction(String what, Runnable work) {
        retry(
                what,
                millis -> session.inTransaction(() -> {
                    session.execute("SET LOCAL lock_timeout = " + millis);
                    work.run();
                }));
    }

    /** For work of many transactions that can be repeated from any point. */
    void repeat(String what, Runnable work) {
        retry(what, millis -> {
            session.execute("SET lock_timeout = " + millis);
            try {
                work.run();
            } finally {
                session.execute("RESET lock_timeout");
            }
        });
    }

    private void retry(String what, LongConsumer attempt) {
        for (int tries = 1; ; tries++) {
            long millis = (long) STEP_MILLIS * Math.min(tries, MOST_STEPS);
            try {
                attempt.accept(millis);
                return;
            } catch (PostgresException e) {
                if (e.kind() != GemelException.Kind.BUSY) {
                    throw e;
                }
                if (tries % TRIES_PER_NOTICE == MOST_STEPS) {
                    LOG.info("{}: waiting for a transaction to end, in order to {}", session.node(), what);
                }
                pause(2 * millis);
            }
        }
    }

    private static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new GemelException(
                    GemelException.Kind.UNAVAILABLE, "set-up was interrupted", "Run the command again.", e);
        }
    }
}
