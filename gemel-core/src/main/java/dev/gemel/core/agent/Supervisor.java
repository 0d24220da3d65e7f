package dev.gemel.core.agent;

import dev.gemel.core.apply.ChangeFailure;
import dev.gemel.core.engine.Reports;
import dev.gemel.core.error.GemelException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one agent running on a thread: retries with back-off, or blocks until a person has acted, and says which. */
final class Supervisor implements Shift {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final Duration FIRST_BACK_OFF = Duration.ofMillis(50);
    private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(2);
    private static final Duration BLOCKED_POLL = Duration.ofMillis(250);

    private final Agent agent;
    private final String title;
    private final Thread thread;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile Runnable interruption = () -> {};
    private Duration backOff = FIRST_BACK_OFF;
    private boolean well;
    private @Nullable String logged;

    Supervisor(Agent agent) {
        this.agent = agent;
        title = agent.name() + " on " + agent.home().name();
        thread = new Thread(this::supervise, title);
        thread.setDaemon(true);
    }

    boolean runs(String name, String node) {
        return agent.name().equals(name) && agent.home().name().equals(node);
    }

    void start() {
        thread.start();
    }

    void stop() {
        stopped.countDown();
        interruption.run();
    }

    void join(Duration patience) throws InterruptedException {
        thread.join(patience.toMillis());
    }

    private void supervise() {
        while (!isOver()) {
            well = false;
            try {
                agent.run(this);
            } catch (GemelException failure) {
                handle(failure);
            } catch (OutOfMemoryError failure) {
                handle(new GemelException(
                        GemelException.Kind.REFUSED,
                        title + " ran out of memory, probably on one very large value",
                        "Restart Gemel with a heap of ten times that value, as in JAVA_OPTS=-Xmx4g.",
                        failure));
            } catch (RuntimeException | Error failure) {
                if (!isOver()) {
                    LOG.error("{} failed", title, failure);
                }
                handle(new GemelException(
                        GemelException.Kind.REFUSED,
                        title + " met a fault in Gemel: " + failure,
                        "Restart Gemel, and report the stack trace in its log.",
                        failure));
            }
        }
    }

    private void handle(GemelException failure) {
        if (isOver()) {
            return;
        }
        boolean blocks = !failure.isTransient();
        if (!failure.getMessage().equals(logged) || blocks) {
            logged = failure.getMessage();
            if (blocks) {
                LOG.error("{} is blocked: {}. {}", title, logged, failure.remedy());
            } else {
                LOG.warn("{} will try again: {}. {}", title, logged, failure.remedy());
            }
            LOG.debug("The cause", failure);
        }
        // Whoever holds the lock does the reporting.
        if (failure.kind() != GemelException.Kind.BUSY) {
            report(failure, blocks);
        }
        rest(backOff);
        backOff = Collections.min(List.of(backOff.multipliedBy(2), LONGEST_BACK_OFF));
    }

    /** If the node cannot be told, the agent runs again and meets the failure anew. */
    private void report(GemelException failure, boolean blocks) {
        try (Reports reports = agent.home().openReports()) {
            reports.report(
                    agent.name(),
                    failure.problem(),
                    blocks,
                    failure instanceof ChangeFailure change ? change.place() : null);
            boolean waiting = blocks;
            while (waiting) {
                waiting = rest(BLOCKED_POLL) && reports.isBlocked(agent.name());
                backOff = FIRST_BACK_OFF;
            }
        } catch (GemelException unreachable) {
            LOG.debug("{} cannot report", title, unreachable);
        }
    }

    @Override
    public boolean isOver() {
        return stopped.getCount() == 0;
    }

    @Override
    public boolean rest(Duration duration) {
        try {
            return !stopped.await(duration.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            stopped.countDown();
            return false;
        }
    }

    @Override
    public void working() {
        if (well) {
            return;
        }
        try (Reports reports = agent.home().openReports()) {
            reports.clear(agent.name());
        }
        if (logged != null) {
            LOG.info("{} works again", title);
        }
        well = true;
        logged = null;
        backOff = FIRST_BACK_OFF;
    }

    @Override
    public void onEnd(Runnable interruption) {
        this.interruption = interruption;
        if (isOver()) {
            interruption.run();
        }
    }
}
