package dev.gemel.core.jobs;

import dev.gemel.core.store.Alert;
import dev.gemel.core.store.AlertLog;
import java.time.Instant;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Sends what has fired and cleared, in order. What cannot be sent waits in the store for the next run. */
final class AlertDelivery implements Job {
    private final AlertLog log;
    private final @Nullable Notifier notifier;
    private final Queue<AlertLog.Notice> unkept = new ConcurrentLinkedQueue<>();

    /** Notices that went out, although the store could not record that. */
    private final Set<String> sent = new HashSet<>();

    private volatile boolean woken;

    AlertDelivery(AlertLog log, @Nullable Notifier notifier) {
        this.log = log;
        this.notifier = notifier;
    }

    boolean isOn() {
        return notifier != null;
    }

    void wake() {
        woken = true;
    }

    /** Takes an alert that the store could not. */
    void offer(Alert alert, Instant at) {
        if (isOn()) {
            unkept.add(new AlertLog.Notice(new AlertLog.Kept(0, alert, at, null), false));
            wake();
        }
    }

    @Override
    public boolean isUrgent() {
        return woken;
    }

    @Override
    public Report run() {
        woken = false;
        if (notifier == null) {
            return new Report().did("no webhook is configured");
        }
        int count = 0;
        for (AlertLog.Notice notice = unkept.peek(); notice != null; notice = unkept.peek()) {
            notifier.send(notice);
            unkept.remove();
            count++;
        }
        for (AlertLog.Notice notice : log.unsent()) {
            String key = notice.kept().id() + " " + notice.kept().firedAt() + " " + notice.clearing();
            if (!sent.contains(key)) {
                notifier.send(notice);
                sent.add(key);
                count++;
            }
            log.sent(notice);
            sent.remove(key);
        }
        return new Report().did("sent " + Words.count(count, "notice"));
    }
}
