package dev.gemel.cli.jobs;

import static dev.gemel.cli.jobs.Alerts.awaitCleared;
import static dev.gemel.cli.jobs.Alerts.awaitFiring;
import static dev.gemel.cli.jobs.Alerts.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import dev.gemel.testkit.Outcome;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SubscriberJobsTest {
    private static final String CONFIG = """
            publications: {sales: {publisher: shop, articles: [public.t, public.u]}}
            subscriptions:
              near: {publication: sales, subscriber: here}
              far: {publication: sales, subscriber: away}
            distributor:
              reinit-failed-articles: true
              jobs: {alert-check: 1s}
            """;

    @Test
    void aFailedArticleIsCopiedAgainAndASilentSubscriberIsDeactivatedThenDropped() {
        try (Publications rig = Publications.with("shop", "here", "away")
                .proxied()
                .config(CONFIG)
                .create()) {
            rig.node("shop")
                    .execute(
                            "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE u (LIKE t INCLUDING ALL); INSERT INTO t VALUES (1); INSERT INTO u VALUES (1)");
            rig.sync();

            String untouched = rig.node("here").value("SELECT xmin::text FROM u");
            rig.node("here").execute("DELETE FROM t");
            Outcome failed = rig.gemel("jobs", "run", "validation");
            assertThat(failed.exitCode()).isOne();
            assertThat(failed.out()).contains("far passed", "validation of near failed for 1 table: public.t");
            assertThat(Alerts.of(rig)).contains("firing validation near");
            rig.sync();
            rig.assertSame("shop", "here", "TABLE t");
            assertThat(rig.node("here").value("SELECT xmin::text FROM u")).isEqualTo(untouched);
            rig.gemel("jobs", "run", "validation").output();
            awaitCleared(rig, "validation near");

            rig.proxy(rig.node("away")).refuseNew();
            rig.proxy(rig.node("away")).cut();
            rig.node("shop").execute("INSERT INTO t VALUES (2)");
            rig.assertSame("shop", "here", "TABLE t");
            awaitStandings(rig, "far active", "near active");
            rig.clock().skip(Duration.ofDays(8));
            awaitStandings(rig, "far deactivated", "near active");
            awaitFiring(rig, "deactivated far", "nearing-expiry far");
            rig.clock().skip(Duration.ofDays(7));
            awaitStandings(rig, "far expired", "near active");
            awaitFiring(rig, "expired far");
            awaitCleared(rig, "nearing-expiry far");

            rig.proxy(rig.node("away")).heal();
            eventually(rig, () -> assertThat(rig.gemel("status").out()).contains("far has expired"));
            assertThat(rig.node("away").column("TABLE t")).containsExactly("1");
            rig.gemel("reinit", "far", "--yes").output();
            rig.sync();
            rig.assertSame("shop", "away", "TABLE t");
            awaitCleared(rig, "expired far");
            rig.gemel("jobs", "run", "distribution-cleanup").output();
            rig.gemel("jobs", "run", "expired-subscription-cleanup").output();
            awaitStandings(rig, "far active", "near active");
        }
    }

    private static void awaitStandings(Publications rig, String... standings) {
        eventually(
                rig,
                () -> assertThat(
                                rig.node("shop").column("SELECT name || ' ' || state FROM gemel.subscriber ORDER BY 1"))
                        .containsExactly(standings));
    }
}
