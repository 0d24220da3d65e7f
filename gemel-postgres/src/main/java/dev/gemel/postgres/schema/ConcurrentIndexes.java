package dev.gemel.postgres.schema;

import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import java.util.Map;

/** Builds and drops indexes without blocking the node's users. Each step can be run again after a crash. */
final class ConcurrentIndexes {
    private final Connector connector;

    ConcurrentIndexes(Connector connector) {
        this.connector = connector;
    }

    /** Whether an earlier attempt finished the index. What an interrupted one left is dropped. */
    boolean isBuilt(DdlEvent.Index index, String role) {
        try (Session session = open()) {
            if (session.is(
                    "SELECT indisvalid AND pg_get_indexdef(indexrelid) = ? FROM pg_index WHERE indexrelid = to_regclass(?)",
                    index.definition(),
                    index.name())) {
                return true;
            }
        }
        dropIfInvalid(index, role);
        return false;
    }

    /**
     * Builds the index from its definition, whose names are qualified, so that no search path can bring in other code.
     * Code could undo SET ROLE, so the index must be plain or the role one that has Gemel's rights anyway.
     */
    void build(DdlEvent.Index index, String role) {
        try (Session session = open()) {
            session.update("SELECT set_config('default_tablespace', ?, false)", index.tablespace());
            session.execute("SET ROLE " + Sql.name(role));
            session.execute(index.definition().replaceFirst(" INDEX ", " INDEX CONCURRENTLY "));
        } catch (PostgresException e) {
            // An unfinished unique index would still refuse users' rows.
            if (!e.isTransient()) {
                dropIfInvalid(index, role);
            }
            throw e;
        }
    }

    void drop(String index, String role) {
        try (Session session = open()) {
            session.execute("SET ROLE " + Sql.name(role));
            session.execute("DROP INDEX CONCURRENTLY IF EXISTS " + index);
        }
    }

    private void dropIfInvalid(DdlEvent.Index index, String role) {
        try (Session session = open()) {
            String state =
                    "SELECT NOT indisvalid FROM pg_index WHERE indexrelid = to_regclass(?) AND indrelid = to_regclass(?)";
            if (!session.is(state, index.name(), index.table())) {
                return;
            }
            if (session.is("""
                    SELECT EXISTS (SELECT FROM pg_stat_progress_create_index
                                   WHERE datname = current_database() AND index_relid = to_regclass(?))""", index.name())) {
                throw new GemelException(
                        GemelException.Kind.BUSY,
                        "node " + connector.node() + ": another session is building index " + index.name(),
                        "Replication goes on when that build has ended.");
            }
        }
        drop(index.name(), role);
    }

    private Session open() {
        Session session = connector.open("index", Map.of("lock_timeout", "0", "session_replication_role", "replica"));
        try {
            session.execute("SELECT gemel.relay(true)");
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }
}
