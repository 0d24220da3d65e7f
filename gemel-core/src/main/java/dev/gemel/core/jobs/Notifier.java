package dev.gemel.core.jobs;

import dev.gemel.core.store.AlertLog;

/** Tells someone outside that an alert has fired or cleared. */
public interface Notifier {
    /** Returns once the notice needs no more sending; throws a {@code GemelException} if it does. */
    void send(AlertLog.Notice notice);
}
