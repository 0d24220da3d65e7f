package dev.gemel.core.engine;

/** A twin's key generators. */
public interface Sequences extends AutoCloseable {
    @Override
    void close();
}
