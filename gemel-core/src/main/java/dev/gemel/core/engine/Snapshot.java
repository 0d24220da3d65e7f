package dev.gemel.core.engine;

import dev.gemel.core.change.Position;
import java.util.UUID;

/** A node's state at the point where its log starts, held until it is closed. */
public interface Snapshot extends AutoCloseable {
    /**
     * Where a node's log starts.
     *
     * @param micros the node's clock at that point
     */
    record Start(UUID node, Position position, long micros) {}

    Start start();

    /** Reads that state. */
    Inspector openInspector();

    @Override
    void close();
}
