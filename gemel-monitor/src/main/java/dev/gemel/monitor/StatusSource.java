package dev.gemel.monitor;

import dev.gemel.core.control.Status;

/** The latest status. It is read for each request, so it asks no node. */
public interface StatusSource {
    Status read() throws InterruptedException;
}
