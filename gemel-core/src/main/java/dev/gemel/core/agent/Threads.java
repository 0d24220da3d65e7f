package dev.gemel.core.agent;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** For calls that may hang, and whose caller must not. */
public final class Threads {
    public static final Executor DAEMONS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "errand");
        thread.setDaemon(true);
        return thread;
    });

    private Threads() {}
}
