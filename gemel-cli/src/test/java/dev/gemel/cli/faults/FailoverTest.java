package dev.gemel.cli.faults;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import dev.gemel.testkit.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A twin whose standby takes over. */
class FailoverTest {
    @Test
    void aFailoverSlotCarriesReplicationOnAndALaggingStandbyIsNoticed() {
        try (Twins twins = Twins.with().ownServers().create()) {
            twins.a().execute("CREATE TABLE t (id int PRIMARY KEY)");
            twins.connect();
            failOver(twins, "INSERT INTO t VALUES (1)", false);
            twins.a().execute("INSERT INTO t VALUES (2)");
            twins.assertIdentical();
            Health.awaitHealthy(twins);

            failOver(twins, "INSERT INTO t VALUES (3)", true);
            twins.start();
            Health.awaitUnhealthy(twins, "reinit");
            GapTest.reinit(twins, "b-to-a");
            assertThat(twins.a().column("SELECT id FROM t ORDER BY id")).containsExactly("1", "2", "3");
        }
    }

    /** Builds a standby of a, writes, and puts the promoted standby in a's place. */
    private static void failOver(Twins twins, String write, boolean lagging) {
        PostgresServer primary = twins.a().server();
        try (PostgresServer standby = PostgresServer.start(primary.major())) {
            standby.stop();
            String data = standby.dataFolder().toString();
            twins.a().execute("SELECT pg_create_physical_replication_slot('standby', true)");
            Health.shell("rm", "-rf", data);
            Health.shell(
                    Programs.require("pg_basebackup", primary.major()).toString(),
                    "-d",
                    twins.a().url(),
                    "-D",
                    data,
                    "-R",
                    "-S",
                    "standby",
                    "-c",
                    "fast",
                    "-N");
            Health.shell("chown", "-R", owner(primary.dataFolder()), data);
            standby.configure("port=" + standby.port(), "hot_standby_feedback=on", "sync_replication_slots=on");
            standby.restart();
            Database copy = standby.database(twins.a().name());
            // The standby's slot stays temporary until the primary's has moved past its start.
            await().atMost(Duration.ofSeconds(90)).until(() -> {
                twins.a().execute("SELECT pg_log_standby_snapshot()");
                twins.sync();
                return "1"
                        .equals(copy.value("SELECT count(*) FROM pg_replication_slots WHERE synced AND NOT temporary"));
            });
            if (lagging) {
                standby.stop();
            }
            twins.a().execute(write);
            twins.hold();
            primary.stop();
            standby.stop();
            Health.shell("rm", "-rf", primary.dataFolder().toString());
            Health.shell("cp", "-a", data, primary.dataFolder().toString());
            primary.configure("port=" + primary.port(), "sync_replication_slots=off");
            primary.restart();
            twins.a().execute("SELECT pg_promote()");
        }
    }

    private static String owner(Path folder) {
        try {
            return Files.getOwner(folder).getName();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
