package dev.gemel.core.engine;

/** Puts Gemel into a node and takes it out. */
public interface Installer extends AutoCloseable {
    @Override
    void close();
}
