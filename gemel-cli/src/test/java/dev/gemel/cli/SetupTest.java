package dev.gemel.cli;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SetupTest {
    private static final String TABLE =
            "CREATE TABLE t (id serial PRIMARY KEY, v int); INSERT INTO t (v) SELECT generate_series(1, 1000)";

    @Test
    void aCopyThatIsKilledStartsAgainAndReinitWorksBesideARunningProcess() throws SQLException {
        try (Twins twins = Twins.with().childJvm().create()) {
            twins.a().execute(TABLE);
            // The index waits for this lock, so the process is killed in the middle of a statement.
            twins.a().execute("""
                    CREATE FUNCTION slow(i int) RETURNS int IMMUTABLE LANGUAGE sql
                        AS 'SELECT pg_advisory_xact_lock_shared(7); SELECT i';
                    CREATE INDEX ON t (slow(v))""");
            try (Connection blocker = twins.b().connect();
                    Statement statement = blocker.createStatement()) {
                statement.execute("SELECT pg_advisory_lock(7)");
                twins.start();
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> twins.b()
                                        .column("SELECT pid FROM pg_locks WHERE objid = 7 AND NOT granted")
                                        .size()
                                == 1);
                twins.kill();
            }
            twins.a().execute("DELETE FROM t WHERE v > 500");
            twins.connect().assertIdentical();

            twins.hold();
            twins.b().execute("INSERT INTO t (v) VALUES (-1)");
            await().ignoreExceptions()
                    .untilAsserted(() -> twins.b().execute("SELECT pg_drop_replication_slot(gemel.slot_name())"));
            twins.start();
            await().atMost(Duration.ofMinutes(1)).until(() -> twins.log().contains("reinit"));
            assertThat(twins.gemel("reinit", "a-to-b", "--yes").output()).contains("new copy");

            twins.assertIdentical();
            assertThat(twins.a().column("SELECT losing_row ->> 'v' FROM gemel.conflict WHERE table_name = 't'"))
                    .containsExactly("-1");
        }
    }

    @Test
    void replicationGoesOnUnderTheDocumentedGrants() throws IOException {
        try (Twins twins = Twins.create()) {
            twins.a()
                    .execute(
                            "CREATE ROLE modest LOGIN SUPERUSER; ALTER TABLE rig_mark OWNER TO app; GRANT CREATE ON SCHEMA public TO app");
            Path file = twins.folder().resolve("gemel.yaml");
            Files.writeString(file, Files.readString(file).replace("postgres@", "modest@"));
            twins.connect().hold();
            twins.a().execute("""
                    ALTER ROLE modest NOSUPERUSER REPLICATION BYPASSRLS CREATEROLE;
                    GRANT app TO modest WITH ADMIN OPTION;
                    GRANT SET ON PARAMETER session_replication_role, lc_messages TO modest""");
            for (Database node : List.of(twins.a(), twins.b())) {
                node.execute("GRANT CREATE, TEMPORARY ON DATABASE " + node.name() + " TO modest;" + """
                        SELECT gemel.quiet(true);
                        GRANT EXECUTE ON FUNCTION pg_replication_origin_create, pg_replication_origin_drop,
                            pg_replication_origin_session_setup, pg_replication_origin_session_reset,
                            pg_replication_origin_xact_setup TO modest""");
            }

            twins.a()
                    .execute(
                            "SET ROLE app;" + TABLE
                                    + "; ALTER TABLE t ADD CHECK (v <> 0), ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
            twins.sync();
            twins.hold();
            twins.a().execute("UPDATE t SET v = -1 WHERE id = 1");
            twins.b()
                    .execute(
                            "UPDATE t SET v = -2 WHERE id = 1; DELETE FROM t WHERE v > 500; INSERT INTO t (v) VALUES (-3)");

            twins.assertIdentical();
            assertThat(twins.a().value("SELECT v FROM t WHERE id = 1")).isEqualTo("-2");
        }
    }
}
