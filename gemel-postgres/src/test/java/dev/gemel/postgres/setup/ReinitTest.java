package dev.gemel.postgres.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.setup.CopyProgress.Phase;
import dev.gemel.core.topology.Subscription;
import dev.gemel.postgres.connect.Locks;
import dev.gemel.postgres.connect.PostgresConnector;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReinitTest {
    private static final String TABLES = """
            CREATE TABLE t (id serial PRIMARY KEY, v text, ok boolean); INSERT INTO t (v) VALUES ('one'), ('two');
            CREATE TABLE keyless (x int, ok boolean); CREATE TABLE child (id int REFERENCES t);
            CREATE UNLOGGED TABLE scratch (x int)""";
    private static final String SAVED =
            "SELECT table_name || ' ' || losing_row::jsonb FROM gemel.conflict WHERE kind = 'unsent' ORDER BY 1";

    @Test
    void savesUnsentRowsOnceHoweverOftenItIsCutShort() {
        try (Rig rig = new Rig(14, 18)) {
            rig.a.execute(TABLES);
            rig.setup().run();
            List<String> ids =
                    List.of(rig.a.value("SELECT id FROM gemel.node"), rig.b.value("SELECT id FROM gemel.node"));
            rig.b.execute("""
                    UPDATE t SET v = 'mine' WHERE id = 1; INSERT INTO t (v) VALUES ('new'); INSERT INTO scratch VALUES (1);
                    INSERT INTO keyless VALUES (NULL, true); SELECT pg_drop_replication_slot(gemel.slot_name());
                    INSERT INTO gemel.conflict (kind, table_schema, table_name, key, winner, loser, detail)
                    VALUES ('orphan', 'public', 't', '{}', 'a', 'b', 'earlier')""");
            Subscription way = rig.rules.into("b");
            assertThat(String.join(" ", rig.setup().describeReinit(way))).contains("public.t", "schema stays");
            try (Session agent =
                    PostgresConnector.of("a", rig.a.url(), Map.of()).open("agent")) {
                Locks.take(agent, "log-reader");
                for (Phase point : List.of(Phase.SAVING, Phase.ROWS, Phase.LINKING)) {
                    assertThatThrownBy(() -> rig.killedAt(point).reinit(way)).isInstanceOf(Rig.Killed.class);
                }
                assertThatThrownBy(() -> agent.execute("SELECT 1")).isInstanceOf(PostgresException.class);
            }
            assertThatThrownBy(() -> rig.setup().reinit(rig.rules.into("a"))).hasMessageContaining("being overwritten");

            rig.setup().run();

            rig.assertTwins();
            assertThat(rig.differences()).isEmpty();
            for (Database node : List.of(rig.a, rig.b)) {
                assertThat(node.value("SELECT id FROM gemel.node")).isNotIn(ids);
                assertThat(node.column(SAVED))
                        .containsExactly(
                                "keyless {\"x\": null, \"ok\": \"t\"}",
                                "t {\"v\": \"mine\", \"id\": \"1\", \"ok\": null}",
                                "t {\"v\": \"new\", \"id\": \"4\", \"ok\": null}");
                assertThat(node.value("SELECT nextval('t_id_seq') > 4")).isEqualTo("t");
            }
            assertThat(rig.b.column("SELECT detail FROM gemel.conflict")).contains("earlier");
            assertThat(rig.b.column("TABLE scratch")).hasSize(1);
        }
    }

    @Test
    void overwritesTheFirstTwinsSchemaTooAndKeepsTheRanks() {
        try (Rig rig = new Rig(18, 18)) {
            rig.a.execute(TABLES);
            rig.setup().run();
            rig.a.execute("""
                    CREATE SCHEMA own AUTHORIZATION app; SET ROLE app;
                    CREATE TABLE own.u (x int CHECK (x > 0)); INSERT INTO own.u VALUES (7); RESET ROLE;
                    ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO app;
                    ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC""");
            rig.b.execute("CREATE INDEX ON t (v)");

            rig.setup().reinit(rig.rules.into("a"));

            rig.assertTwins();
            assertThat(rig.differences()).isEmpty();
            assertThat(rig.b.column(SAVED)).containsExactly("u {\"x\": \"7\"}");
            assertThat(rig.a.value("SELECT nextval('t_id_seq') % 2")).isEqualTo("1");
            assertThat(rig.a.column("TABLE pg_default_acl")).isEmpty();
        }
    }

    @Test
    void fillsATwinThatIsAnEmptyDatabaseNowButNeverFromOne() {
        try (Rig old = new Rig(18, 18)) {
            old.a.execute(TABLES + "; CREATE SEQUENCE pooled INCREMENT 50");
            old.setup().run();
            String drawn = old.b.value("SELECT nextval('pooled')");
            old.a.execute("INSERT INTO t (id) VALUES (4000)");
            String slot = old.b.value("SELECT gemel.slot_name()");
            old.b.execute("SELECT pg_drop_replication_slot(gemel.slot_name())");
            try (Database empty = PostgresServer.shared(18).newDatabase()) {
                Rig rig = new Rig(old.a, empty);
                assertThatThrownBy(() -> rig.setup().reinit(rig.rules.into("a")))
                        .hasMessageContaining("node b is empty");

                rig.setup().reinit(rig.rules.into("b"));

                rig.assertTwins();
                assertThat(rig.differences()).isEmpty();
                assertThat(empty.value("SELECT nextval('pooled') > " + drawn + " AND nextval('t_id_seq') > 4000"))
                        .isEqualTo("t");
                assertThat(empty.column("SELECT roname FROM pg_replication_origin"))
                        .noneMatch(name -> name.startsWith(slot));
            }
        }
    }
}
