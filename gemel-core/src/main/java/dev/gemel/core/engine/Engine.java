package dev.gemel.core.engine;

import java.util.Map;

/** One kind of database. */
public interface Engine {
    /** Whether a connection string is of this engine's kind. */
    boolean accepts(String url);

    /** Reads a connection string, with the environment's defaults. Does not connect. */
    Node node(String name, String url, Map<String, String> environment);
}
