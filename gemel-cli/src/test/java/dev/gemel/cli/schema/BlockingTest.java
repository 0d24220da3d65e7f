package dev.gemel.cli.schema;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Outcome;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BlockingTest {
    private static void awaitBlocked(Twins twins, String... words) {
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            Outcome status = twins.gemel("status");
            assertThat(status.out()).contains("blocked").contains(words);
            assertThat(status.exitCode()).isEqualTo(1);
        });
    }

    @Test
    void aStatementThatTheOlderVersionCannotRunBlocksOneDirectionUntilItIsSkipped() {
        try (Twins twins = Twins.with().majors(14, 18).create()) {
            twins.connect();
            twins.b().execute("CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL); CREATE TABLE u AS SELECT 1 AS n");
            twins.sync();

            twins.b().execute("CREATE UNIQUE INDEX newer ON t (n) NULLS NOT DISTINCT; INSERT INTO t VALUES (1, 1)");

            awaitBlocked(twins, "NULLS NOT DISTINCT", "syntax error", "older version 14", "gemel skip");
            twins.a().execute("INSERT INTO t VALUES (2, 2)");
            await().until(() -> twins.b().value("SELECT count(*) FROM t").equals("2"));
            assertThat(twins.a().column("SELECT id FROM t")).containsExactly("2");

            assertThat(twins.gemel("skip", "b-to-a").exitCode()).isZero();

            twins.sync();
            assertThat(twins.a().column("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
            assertThat(twins.a().value("SELECT problem FROM gemel.skipped")).contains("NULLS NOT DISTINCT");
        }
    }

    @Test
    void aClashWaitsForAPersonToChoose() {
        try (Twins twins = Twins.create()) {
            twins.a().execute("CREATE TABLE t (id int PRIMARY KEY)");
            twins.connect().hold();
            twins.a().execute("ALTER TABLE t ADD v int; INSERT INTO t VALUES (1, 1)");
            twins.b().execute("ALTER TABLE t ADD v text");
            twins.start();

            awaitBlocked(twins, "ADD v int", "ADD v text", "node a refused", "node b refused", "gemel resume");

            twins.b().execute("SELECT gemel.quiet(true); ALTER TABLE t DROP v");
            assertThat(twins.gemel("resume", "a-to-b").exitCode()).isZero();
            assertThat(twins.gemel("skip", "b-to-a").exitCode()).isZero();

            twins.assertIdentical();
            assertThat(twins.b().value("SELECT v + 1 FROM t")).isEqualTo("2");
        }
    }
}
