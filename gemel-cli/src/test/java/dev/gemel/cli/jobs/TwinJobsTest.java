package dev.gemel.cli.jobs;

import static dev.gemel.cli.jobs.Alerts.awaitCleared;
import static dev.gemel.cli.jobs.Alerts.awaitFiring;
import static dev.gemel.cli.jobs.Alerts.eventually;
import static dev.gemel.cli.jobs.Alerts.json;
import static dev.gemel.cli.jobs.Alerts.listed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.gemel.cli.rig.Twins;
import dev.gemel.core.store.Store;
import dev.gemel.store.sqlite.SqliteStore;
import dev.gemel.testkit.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TwinJobsTest {
    private static final String QUICK = "  jobs: {alert-check: 1s, alert-delivery: 1s}\n";

    @Test
    void changesAreKeptByTheRetentionAndALateTwinIsDeactivatedUntilReinitialized() {
        try (Twins twins = Twins.with()
                .config("alerts: {store-size: 6MB}\ndistributor:\n  retention: {min: 1h}\n" + QUICK)
                .create()) {
            Store store = new SqliteStore(twins.folder().resolve("gemel-data"));
            twins.a().execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
            twins.connect();
            twins.a()
                    .execute(
                            "INSERT INTO t SELECT i, (SELECT string_agg(md5(i || '.' || j), '') FROM generate_series(1, 50) j) FROM generate_series(1, 4500) i");
            Outcome arrived = twins.gemel("trace", "--json", "--timeout", "60s");
            assertThat(listed(arrived, "state", "to_distributor_ms", "to_subscriber_ms", "total_ms"))
                    .hasSize(2)
                    .allMatch(line -> line.matches("arrived( \\d+){3}"));
            assertThat(twins.gemel("jobs", "run", "distribution-cleanup").output())
                    .contains("succeeded");
            assertThat(store.sizeBytes("a")).isGreaterThan(6 << 20);
            awaitFiring(twins, "store-size store");

            twins.gemel("pause", "a-to-b").output();
            twins.a().execute("INSERT INTO t VALUES (0, 'waits')");
            awaitStoredOnly(twins);
            twins.clock().skip(Duration.ofMinutes(61));
            awaitCleared(twins, "store-size store");
            awaitFiring(twins, "latency a-to-b");
            twins.gemel("resume", "a-to-b").output();
            awaitCleared(twins, "latency a-to-b");
            twins.sync();
            assertThat(twins.b().value("SELECT v FROM t WHERE id = 0")).isEqualTo("waits");

            twins.gemel("pause", "a-to-b").output();
            twins.a().execute("INSERT INTO t VALUES (-1, 'too late')");
            awaitStoredOnly(twins);
            twins.clock().skip(Duration.ofHours(37));
            awaitFiring(twins, "nearing-deactivation a-to-b");
            assertThat(twins.gemel("status").out()).contains("alert nearing-deactivation", "deactivated at 3d");
            twins.kill();
            twins.start();
            twins.gemel("jobs", "run", "alert-check").output();
            assertThat(Alerts.of(twins))
                    .filteredOn(alert -> alert.contains("nearing"))
                    .hasSize(1);
            assertThat(listed(twins.gemel("history", "--json", "--agent", "a-to-b"), "event"))
                    .contains("start", "progress", "trace", "stop");

            twins.clock().skip(Duration.ofDays(20));
            awaitFiring(twins, "deactivated a-to-b");
            awaitCleared(twins, "nearing-deactivation a-to-b");
            twins.gemel("resume", "a-to-b").output();
            eventually(
                    twins,
                    () -> assertThat(twins.b()
                                    .value("SELECT problem FROM gemel.agent WHERE name = 'a-to-b' AND blocked"))
                            .contains("is deactivated"));
            assertThat(twins.b().value("SELECT count(*) FROM t WHERE id = -1")).isEqualTo("0");
            eventually(
                    twins,
                    () -> assertThat(listed(twins.gemel("history", "--json"), "event"))
                            .contains("error")
                            .doesNotContain("trace"));

            twins.gemel("reinit", "a-to-b", "--yes").output();
            twins.assertIdentical();
            awaitCleared(twins, "deactivated a-to-b");
        }
    }

    private static void awaitStoredOnly(Twins twins) {
        eventually(twins, () -> {
            Outcome pending = twins.gemel("trace", "--timeout", "400ms");
            assertThat(pending.exitCode()).isOne();
            assertThat(pending.out()).containsPattern("a-to-b .* \\d+ms +pending +pending");
        });
    }

    @Test
    void alertsFireClearAndReachTheWebhookWithNoSecret() throws IOException {
        List<String> notices = new CopyOnWriteArrayList<>();
        AtomicInteger status = new AtomicInteger(503);
        HttpServer hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/hidden-token", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            int answer = status.get();
            if (answer == 204) {
                notices.add(body);
            }
            exchange.sendResponseHeaders(answer, -1);
            exchange.close();
        });
        hook.start();
        String config =
                "alerts: {webhook: 'http://127.0.0.1:%d/hidden-token', retrying: 0s}\ndistributor:\n  retention: {max: never, alerts: never}\n"
                        .formatted(hook.getAddress().getPort());
        try (Twins twins = Twins.with().proxied().config(config + QUICK).create()) {
            twins.a().execute("CREATE TABLE t (id text PRIMARY KEY, v text)");
            twins.connect().hold();
            twins.a().execute("INSERT INTO t VALUES ('private', 'a')");
            twins.b().execute("INSERT INTO t VALUES ('private', 'b')");
            twins.sync();
            awaitFiring(twins, "conflicts a");
            eventually(
                    twins,
                    () -> assertThat(twins.gemel("jobs").out()).contains("the webhook answered with status 503"));
            assertThat(twins.gemel("alerts").exitCode()).isOne();
            eventually(twins, () -> assertThat(twins.gemel("status").output()).contains("alert conflicts"));
            status.set(204);
            twins.clock().skip(Duration.ofDays(89));
            awaitCleared(twins, "conflicts a");
            assertThat(twins.gemel("jobs", "run", "history-cleanup").output()).contains("0 conflicts");
            twins.clock().skip(Duration.ofDays(2));
            eventually(
                    twins,
                    () -> assertThat(twins.a().value("SELECT count(*) FROM gemel.conflict"))
                            .isEqualTo("0"));

            twins.b().execute("SELECT gemel.quiet(true); CREATE TABLE clash (x int); SELECT gemel.quiet(false)");
            assertThat(twins.gemel("jobs", "run", "agent-checkup").out()).startsWith("agent-checkup");
            twins.a().execute("CREATE TABLE clash (private text)");
            twins.b().execute("INSERT INTO gemel.alert VALUES ('thing', 'private row', 'Mend it.')");
            twins.a().execute("ALTER EVENT TRIGGER \"0_gemel_drop\" DISABLE");
            assertThat(twins.gemel("jobs", "run", "agent-checkup").exitCode()).isOne();
            awaitFiring(twins, "blocked a-to-b on b", "node thing on b", "capture a");
            twins.a().execute("ALTER EVENT TRIGGER \"0_gemel_drop\" ENABLE ALWAYS");
            twins.b().execute("DELETE FROM gemel.alert WHERE subject = 'thing'");
            twins.gemel("skip", "a-to-b").output();
            twins.clock().skip(Duration.ofMinutes(11));
            awaitCleared(twins, "blocked a-to-b on b", "node thing on b", "capture a");

            twins.proxy(twins.b()).refuseNew();
            twins.proxy(twins.b()).cut();
            awaitFiring(twins, "unreachable b", "retrying recheck on a");
            twins.proxy(twins.b()).heal();
            awaitCleared(twins, "unreachable b", "retrying recheck on a");

            eventually(
                    twins,
                    () -> assertThat(notices.stream()
                                    .map(notice -> json(notice).get("state").asText() + " "
                                            + json(notice).get("subject").asText()))
                            .containsSubsequence("firing a-to-b on b", "cleared a-to-b on b")
                            .contains("cleared b"));
            assertThat(notices)
                    .doesNotHaveDuplicates()
                    .noneMatch(notice -> notice.contains("private"))
                    .anyMatch(notice -> notice.contains("Gemel alert firing: node a logged 1 conflict"));
            assertThat(twins.gemel("history").output()).contains("retry", "recovery");
            assertThat(twins.log()
                            + twins.gemel("jobs", "--json").out()
                            + twins.gemel("alerts").out())
                    .doesNotContain("hidden-token");
        } finally {
            hook.stop(0);
        }
    }

    @Test
    void aKilledProcessLeavesAnUnloggedStopAndItsJobsRunWithoutIt() {
        try (Twins twins = Twins.with()
                .childJvm()
                .config("alerts: {retained-wal: 40MB}\ndistributor:\n" + QUICK)
                .create()) {
            twins.connect();
            eventually(
                    twins,
                    () -> assertThat(listed(twins.gemel("history", "--json"), "agent", "event"))
                            .contains("a-to-b start", "b-to-a start"));
            assertThat(twins.gemel("history").out()).doesNotContain("unlogged");
            twins.kill();
            assertThat(listed(twins.gemel("history", "--json"), "agent", "node", "event"))
                    .containsOnlyOnce("a-to-b b unlogged stop", "log-reader a unlogged stop");

            twins.a().execute("EXPLAIN ANALYZE CREATE TABLE stray AS SELECT 1 AS id");
            assertThat(twins.gemel("jobs", "run", "agent-checkup").output()).contains("captured 1 table");
            for (int i = 0; i < 4; i++) {
                twins.a().execute("INSERT INTO stray VALUES (2)");
                twins.a().execute("SELECT pg_switch_wal()");
            }
            assertThat(listed(twins.gemel("jobs", "--json"), "name", "schedule"))
                    .contains("validation off", "expired-subscription-cleanup daily at 01:00 UTC");
            twins.gemel("jobs", "run", "alert-check").output();
            assertThat(Alerts.of(twins)).contains("firing retained-wal a");

            twins.assertIdentical();
            eventually(twins, () -> {
                twins.a().execute("CHECKPOINT");
                twins.sync();
                assertThat(Alerts.of(twins)).contains("cleared retained-wal a");
            });
            assertThat(twins.gemel("jobs", "run", "validation").output()).contains("a-to-b passed");
            assertThat(listed(twins.gemel("history", "--json", "--agent", "a-to-b"), "event"))
                    .containsOnlyOnce("unlogged stop");
            assertThat(twins.gemel("jobs", "run", "sweeping").exitCode()).isEqualTo(2);
        }
    }
}
