package dev.gemel.cli.publications;

import static dev.gemel.cli.publications.Outcomes.expect;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import dev.gemel.testkit.Database;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** The operator's commands on subscriptions that are not between twins. */
class OneWayCommandsTest {
    private static int health(Publications rig) {
        try {
            HttpURLConnection request =
                    (HttpURLConnection) URI.create("http://127.0.0.1:" + rig.monitorPort() + "/health")
                            .toURL()
                            .openConnection();
            return request.getResponseCode();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void publishWritesTheFileAndRuns() throws IOException {
        try (Publications rig = Publications.with("shop", "copy").create()) {
            String shop = rig.node("shop").url();
            String copy = rig.node("copy").url();
            rig.node("shop").execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
            expect(rig.gemel("publish", shop, "--to", copy), 2, "is not overwritten");
            Files.delete(rig.folder().resolve("gemel.yaml"));
            expect(rig.gemel("publish", shop, "--to", copy, "--names", "a"), 2, "2 different names");

            rig.start("publish", shop, "--to", copy, "--listen", String.valueOf(rig.monitorPort()));
            rig.sync();

            assertThat(rig.rows("copy", "TABLE t")).containsExactly("(1)");
            expect(rig.gemel("status"), 0, "publisher-to-subscriber1 running", "Healthy.");
            expect(rig.gemel("publish", copy, "--to", shop), 2, "exists with other subscriptions");
            expect(rig.gemel("twin", shop, copy), 2, "exists with other twins");
            expect(rig.gemel("conflicts"), 0);
            expect(rig.gemel("conflicts", "restore", "1"), 2, "only a twin's");
            expect(rig.gemel("verify", "--repair", "--from", "subscriber1"), 2, "--from publisher");
        }
    }

    @Test
    void aChainBelowTwinsIsAwaitedSteeredAndRepairedHopByHop() {
        try (Publications rig = Publications.with("east", "west", "reports", "archive")
                .config("""
                        twins: {nodes: [east, west]}
                        publications: {onward: {publisher: reports}, shop: {publisher: east}}
                        subscriptions:
                          archiving: {publication: onward, subscriber: archive}
                          reporting: {publication: shop, subscriber: reports}
                        """)
                .create()) {
            Database west = rig.node("west");
            Database reports = rig.node("reports");
            Database archive = rig.node("archive");
            rig.node("east")
                    .execute("CREATE TABLE t (id int PRIMARY KEY, v text, n serial); INSERT INTO t VALUES (1, 'a')");
            expect(rig.gemel("status"), 1, "reporting not set up");
            rig.sync();
            west.execute("INSERT INTO t SELECT i, 'b' FROM generate_series(2, 5000) i");
            expect(rig.gemel("wait"), 0);
            assertThat(archive.value("SELECT count(*) FROM t")).isEqualTo("5000");
            expect(rig.gemel("status", "--json"), 0, "\"publication\" : \"onward\"");
            rig.eventually(() -> assertThat(health(rig)).isEqualTo(200));

            expect(rig.gemel("pause", "archiving"), 0);
            expect(rig.gemel("status"), 1, "archiving paused", "reporting running");
            expect(rig.gemel("wait", "--timeout", "2s"), 1, "timed out");
            rig.eventually(() -> assertThat(health(rig)).isEqualTo(503));
            expect(rig.gemel("resume", "archiving"), 0);

            archive.execute("DELETE FROM t WHERE id = 2");
            west.execute("UPDATE t SET v = 'c' WHERE id = 2");
            rig.eventually(() -> expect(rig.gemel("status"), 1, "archiving blocked", "public.t"));
            expect(rig.gemel("skip", "archiving"), 0);
            rig.sync();

            reports.execute("UPDATE t SET v = 'wrong' WHERE id = 3");
            archive.execute("CREATE INDEX own ON t (v); CREATE TABLE notes (line text)");
            expect(
                    rig.gemel("verify"),
                    1,
                    "The twins are identical",
                    "(id)=(3) differs",
                    "(id)=(2) is only on reports");
            expect(rig.gemel("verify", "--repair", "--from", "west"), 0, "1 repaired");
            expect(rig.gemel("verify", "--json"), 0, "\"name\" : \"archiving\"");
            rig.assertSame("west", "archive", "TABLE t");
            expect(rig.gemel("conflicts"), 0, "reports:1");

            archive.execute("ALTER TABLE t ADD extra int");
            expect(rig.gemel("verify", "archiving"), 1, "extra is only on archive");

            reports.execute("UPDATE gemel.subscriber SET state = 'deactivated'");
            expect(rig.gemel("status"), 1, "archiving deactivated", "gemel reinit archiving");
            reports.execute("UPDATE gemel.subscriber SET state = 'expired'");
            expect(rig.gemel("status"), 1, "archiving expired");
            assertThat(rig.stop()).isZero();
            expect(rig.gemel("status"), 1, "reporting stopped");
        }
    }
}
