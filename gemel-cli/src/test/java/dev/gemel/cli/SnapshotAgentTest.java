package dev.gemel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import dev.gemel.testkit.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

class SnapshotAgentTest {
    private static final String WAITING = "SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database"
            + " WHERE locktype = 'advisory' AND NOT granted AND datname = current_database()";

    @Test
    void aKilledCopyResumesWithoutCopyingFinishedTablesAgain() throws SQLException {
        List<String> subscribers = List.of("whole", "part");
        try (Publications rig =
                Publications.with("shop", "whole", "part").config("""
                publications:
                  everything: {publisher: shop}
                  some: {publisher: shop, articles: [public.done, public.slow]}
                subscriptions:
                  whole: {publication: everything, subscriber: whole}
                  part: {publication: some, subscriber: part}
                """).create()) {
            createTables(rig.node("shop"));
            String stamp = "SELECT xmin FROM done WHERE id = 1";
            List<String> stamps;
            try (Connection one = shutGate(rig.node("whole"));
                    Connection two = shutGate(rig.node("part"))) {
                rig.start();
                subscribers.forEach(name -> awaitGate(rig, name));
                stamps = subscribers.stream()
                        .map(name -> rig.node(name).value(stamp))
                        .toList();
                rig.kill();
            }
            rig.node("shop").execute("""
                    UPDATE done SET note = 'later' WHERE id = 2; INSERT INTO done VALUES (11); INSERT INTO slow VALUES (11);
                    DELETE FROM slow WHERE id = 3; DELETE FROM done WHERE id = 3""");
            rig.sync();

            assertThat(subscribers.stream().map(name -> rig.node(name).value(stamp)))
                    .isEqualTo(stamps);
            rig.assertIdentical("shop", "whole");
            rig.assertIdentical("shop", "part");
        }
    }

    @Test
    void aSchemaChangeInMidCopyMakesItStartAgain() throws SQLException {
        try (Publications rig = Publications.with("shop", "whole").config("""
                publications: {everything: {publisher: shop}}
                subscriptions: {whole: {publication: everything, subscriber: whole}}
                """).create()) {
            createTables(rig.node("shop"));
            try (Connection gate = shutGate(rig.node("whole"))) {
                rig.start();
                awaitGate(rig, "whole");
                rig.kill();
            }
            rig.node("shop")
                    .execute(
                            "ALTER TABLE slow RENAME TO quick; ALTER TABLE done ADD lot float DEFAULT random(); CREATE INDEX ON done (lot)");
            rig.sync();
            rig.assertIdentical("shop", "whole");
        }
    }

    /** Writing a row of {@code slow} waits while its database's gate is shut. */
    private static void createTables(Database shop) {
        shop.execute("""
                CREATE FUNCTION passes(int) RETURNS boolean LANGUAGE sql AS 'SELECT pg_advisory_xact_lock_shared(7); SELECT true';
                CREATE TABLE done (id int PRIMARY KEY, note text);
                CREATE TABLE slow (id int PRIMARY KEY REFERENCES done CHECK (passes(id)));
                INSERT INTO done SELECT generate_series(1, 10); INSERT INTO slow SELECT id FROM done""");
    }

    private static Connection shutGate(Database database) throws SQLException {
        Connection connection = database.connect();
        try (Statement statement = connection.createStatement()) {
            statement.execute("SELECT pg_advisory_lock(7)");
        }
        return connection;
    }

    private static void awaitGate(Publications rig, String subscriber) {
        rig.eventually(() -> assertThat(rig.node(subscriber).value(WAITING)).isEqualTo("1"));
        rig.eventually(
                () -> assertThat(rig.node(subscriber).column("SELECT name FROM gemel.subscribed_table WHERE live"))
                        .containsExactly("done"));
    }
}
