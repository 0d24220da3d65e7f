package dev.gemel.postgres.connect;

/**
 * A session's process on a server.
 *
 * @param aliveAt a time when it ran, by the server's clock, which tells it from a later process with the same id
 */
record Backend(Endpoint endpoint, int pid, String aliveAt) {
    /** A condition on {@code pg_stat_activity}. */
    String condition() {
        return "(pid = " + pid + " AND usename = session_user AND backend_start <= " + Sql.literal(aliveAt)
                + "::timestamptz)";
    }
}
