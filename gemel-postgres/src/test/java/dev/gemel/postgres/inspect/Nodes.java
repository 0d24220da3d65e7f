package dev.gemel.postgres.inspect;

import dev.gemel.core.engine.Inspector;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.PostgresConnector;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.install.Scripts;
import dev.gemel.testkit.Database;
import java.util.Map;

/** Databases as the comparison and the sequence keeper meet them, with no replication running. */
public final class Nodes {
    private Nodes() {}

    public static Connector connector(String name, Database database) {
        return PostgresConnector.of(name, database.url(), Map.of());
    }

    static Inspector inspector(String name, Database database) {
        return new PostgresInspector(connector(name, database));
    }

    static void createRole(Database database) {
        database.execute("DO $$BEGIN CREATE ROLE inspected; EXCEPTION WHEN duplicate_object THEN END$$");
    }

    public static void install(Database database, int twinRank) {
        try (Session session = connector("node", database).open("test")) {
            session.inTransaction(() -> {
                Scripts.create(session);
                session.update(
                        "INSERT INTO gemel.node (format, name, state, twin_rank) VALUES (1, 'node', 'ready', ?)",
                        twinRank);
                session.execute("SELECT gemel.arm_all()");
            });
        }
    }
}
