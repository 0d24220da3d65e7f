package dev.gemel.bench;

/** A way to replicate the lab's source into a database of its own on the target server. */
sealed interface Contender permits Gemel, Native {
    Db target();

    boolean needsCommitTimes();

    void start();

    void stop();

    /** Fails unless the copy equals the source. */
    default void check(Db source) {
        String copy = target().fingerprint();
        String original = source.fingerprint();
        if (!copy.equals(original)) {
            throw new IllegalStateException(target().url() + " holds " + copy + ", and its source " + original);
        }
    }
}
