package dev.gemel.postgres.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.setup.CopyProgress.Phase;
import dev.gemel.testkit.Database;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RightsTest {
    @Test
    void theDocumentedGrantsAreEnoughButForCreatingEventTriggers() {
        try (Rig rig = new Rig(17, 18)) {
            rig.both("CREATE ROLE minimal LOGIN; CREATE ROLE minimal_owner");
            rig.a.execute("""
                    CREATE SCHEMA s AUTHORIZATION minimal_owner; SET ROLE minimal_owner;
                    CREATE TABLE s.t (id serial PRIMARY KEY, v int CHECK (v > 0)); INSERT INTO s.t (v) VALUES (1), (2);
                    CREATE TABLE s.keyless AS SELECT 1 AS x; CREATE MATERIALIZED VIEW s.m AS TABLE s.keyless;
                    ALTER TABLE s.t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY""");
            rig.urls.putAll(Map.of("a", rig.a.url("minimal"), "b", rig.b.url("minimal")));
            assertThat(String.join("\n", rig.obstacles()))
                    .contains(
                            "ALTER ROLE minimal REPLICATION",
                            "GRANT CREATE ON DATABASE",
                            "GRANT SET ON PARAMETER session_replication_role",
                            "GRANT EXECUTE ON FUNCTION pg_replication_origin_create",
                            "GRANT minimal_owner TO minimal",
                            "ALTER ROLE minimal BYPASSRLS");

            for (Database node : List.of(rig.a, rig.b)) {
                node.execute("GRANT CREATE, TEMPORARY ON DATABASE " + node.name() + " TO minimal;" + """
                        ALTER ROLE minimal REPLICATION BYPASSRLS CREATEROLE;
                        GRANT minimal_owner TO minimal WITH ADMIN OPTION;
                        GRANT SET ON PARAMETER session_replication_role, lc_messages TO minimal;
                        GRANT EXECUTE ON FUNCTION pg_replication_origin_create, pg_replication_origin_drop,
                            pg_replication_origin_session_setup, pg_replication_origin_session_reset,
                            pg_replication_origin_xact_setup TO minimal""");
            }
            assertThat(rig.obstacles())
                    .hasSize(2)
                    .allMatch(obstacle -> obstacle.contains("may not create event triggers"));

            rig.both("ALTER ROLE minimal SUPERUSER");
            rig.setup(phase -> rig.both("ALTER ROLE minimal "
                            + (phase == Phase.INSTALLING || phase == Phase.ARMING ? "SUPERUSER" : "NOSUPERUSER")))
                    .run();

            rig.assertTwins();
            assertThat(rig.differences()).isEmpty();
            assertThat(rig.obstacles()).isEmpty();
            rig.setup().run();
            assertThat(rig.setup().remove()).isEmpty();
            Rig.assertUntouched(rig.a);
            Rig.assertUntouched(rig.b);
        }
    }
}
