package dev.gemel.bench;

/** A way to replicate the lab's source into a database of its own on the target server. */
sealed interface Contender permits Gemel, Native {
    Db target();

    boolean needsCommitTimes();

    void start();

    void stop();

    /** Fails unless the copy equals the source. */
    default void check(Db source) {
        if (!target().fingerprint().equals(source.fingerprint())) {
            throw new IllegalStateException(target().url() + " differs from its source");
        }
    }
}
