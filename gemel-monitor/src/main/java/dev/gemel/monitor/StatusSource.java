package dev.gemel.monitor;

import dev.gemel.core.control.Status;

/** Asks the nodes and the store. */
public interface StatusSource {
    Status read() throws InterruptedException;
}
