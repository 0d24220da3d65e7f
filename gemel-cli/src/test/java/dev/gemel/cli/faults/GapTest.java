package dev.gemel.cli.faults;

import static dev.gemel.testkit.Waiting.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Outcome;
import dev.gemel.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Faults that lose changes: Gemel stops, names the remedy, and {@code reinit} recovers. */
class GapTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text)";

    @Test
    void aRecreatedSlot() {
        try (Twins twins = Twins.create()) {
            twins.a().execute(TABLE);
            twins.connect().hold();
            twins.b().execute("INSERT INTO t VALUES (1, 'never sent')");
            await().ignoreExceptions()
                    .untilAsserted(() -> twins.b().execute("SELECT pg_drop_replication_slot(gemel.slot_name())"));
            twins.start();
            Health.awaitUnhealthy(twins, "slot", "reinit");
            twins.kill();
            twins.b().execute("SELECT pg_create_logical_replication_slot(gemel.slot_name(), 'pgoutput')");
            twins.start();
            Health.awaitUnhealthy(twins, "recreated", "reinit");
            assertThat(twins.gemel("wait", "--timeout", "1s").exitCode()).isEqualTo(1);

            reinit(twins, "a-to-b");
            assertThat(twins.a().value("SELECT losing_row ->> 'v' FROM gemel.conflict WHERE kind = 'unsent'"))
                    .isEqualTo("never sent");
        }
    }

    @Test
    void anInvalidatedSlot() {
        try (Twins twins = Twins.with()
                .ownServers("max_slot_wal_keep_size=32MB", "max_wal_size=32MB", "min_wal_size=32MB")
                .create()) {
            twins.a().execute(TABLE);
            twins.connect().hold();
            for (int i = 0; i < 5; i++) {
                twins.a().execute("INSERT INTO t VALUES (" + i + "); SELECT pg_switch_wal()");
            }
            twins.a().execute("CHECKPOINT");
            twins.start();
            Health.awaitUnhealthy(twins, "invalidated", "reinit");
            reinit(twins, "a-to-b");
            assertThat(twins.b().value("SELECT count(*) FROM t")).isEqualTo("5");
        }
    }

    @Test
    void aNodeRestoredWithItsSlot() {
        try (Twins twins = Twins.with().ownServers().create()) {
            twins.a().execute(TABLE);
            twins.connect();
            PostgresServer server = twins.a().server();
            String data = server.dataFolder().toString();
            server.stop();
            Health.shell("cp", "-a", data, data + ".backup");
            server.restart();
            twins.a().execute("INSERT INTO t VALUES (1, 'after the backup')");
            twins.hold();
            server.stop();
            Health.shell("rm", "-rf", data);
            Health.shell("mv", data + ".backup", data);
            server.restart();
            // The new history overtakes the old one, so positions alone would not tell.
            twins.a().execute("INSERT INTO t SELECT generate_series(2, 20000), 'after the restore'");
            twins.start();
            Health.awaitUnhealthy(twins, "restored", "reinit");
            assertThat(twins.b().value("SELECT count(*) FROM t")).isEqualTo("1");

            reinit(twins, "b-to-a");
            assertThat(twins.a().column("SELECT v FROM t")).containsExactly("after the backup");
            assertThat(
                            twins.a()
                                    .value(
                                            "SELECT count(*) FROM gemel.conflict WHERE losing_row ->> 'v' = 'after the restore'"))
                    .isEqualTo("19999");
        }
    }

    @Test
    void aTwinDownForLongFindsItsBacklogInTheStoreAndNowhereElse() throws IOException {
        try (Twins twins = Twins.with().ownServers().create()) {
            twins.a().execute(TABLE);
            twins.connect();
            twins.b().server().stop();
            twins.a().execute("INSERT INTO t SELECT generate_series(1, 20000), 'only in the store'");
            Health.awaitRelease(twins.a(), Duration.ofSeconds(60));
            twins.kill();
            twins.b().server().restart();
            Path store = twins.folder().resolve("gemel-data");
            Path kept = twins.folder().resolve("kept");
            Path damaged = twins.folder().resolve("damaged");
            Files.move(store, kept);
            Health.shell("cp", "-a", kept.toString(), damaged.toString());

            twins.start();
            Health.awaitUnhealthy(twins, "gap", "reinit a-to-b");
            twins.kill();

            damage(damaged);
            replace(store, damaged);
            twins.start();
            Health.awaitUnhealthy(twins, "damaged");
            twins.kill();
            assertThat(twins.b().value("SELECT count(*) FROM t")).isEqualTo("0");

            replace(store, kept);
            twins.assertIdentical();
            Health.awaitHealthy(twins);
        }
    }

    private static void damage(Path store) throws IOException {
        try (Stream<Path> files = Files.walk(store).filter(Files::isRegularFile)) {
            for (Path file : files.toList()) {

                Files.writeString(file, Files.readString(file, ISO_8859_1).replace("only in", "only on"), ISO_8859_1);
            }
        }
    }

    private static void replace(Path store, Path with) throws IOException {
        Health.shell("rm", "-rf", store.toString());
        Files.move(with, store);
    }

    static void reinit(Twins twins, String subscription) {
        Outcome outcome = twins.gemel("reinit", subscription, "--yes");
        assertThat(outcome.exitCode()).as(outcome.err()).isZero();
        twins.assertIdentical();
        Health.awaitHealthy(twins);
    }
}
