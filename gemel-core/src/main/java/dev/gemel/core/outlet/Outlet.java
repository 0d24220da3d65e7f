package dev.gemel.core.outlet;

/** A webhook or a command that the configuration file names. Any number of threads may use one. */
public interface Outlet {
    /**
     * Hands over one JSON document, and returns once the receiver has taken it. Otherwise it throws a {@code
     * GemelException} that holds no secret: REFUSED if the receiver blames the document, and else UNAVAILABLE, which an
     * agent's supervisor retries with back-off. An interrupt cuts it short, and stays set.
     *
     * @param id printable ASCII with no dot; the same at each try, so that the receiver can drop a repeat
     */
    void deliver(String id, String json);

    /** {@code webhook} or {@code command}. */
    String kind();
}
