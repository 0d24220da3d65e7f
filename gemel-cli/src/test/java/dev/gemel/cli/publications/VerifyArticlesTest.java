package dev.gemel.cli.publications;

import static dev.gemel.cli.publications.Outcomes.expect;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.config.ConfigurationReader;
import dev.gemel.cli.rig.Publications;
import dev.gemel.core.change.TableName;
import dev.gemel.core.topology.Topology;
import dev.gemel.core.verify.Validation;
import dev.gemel.postgres.PostgresEngine;
import dev.gemel.testkit.Database;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** {@code verify} on a publication with articles, column lists and row filters. */
class VerifyArticlesTest {
    private static final String PUBLISHED = "SELECT id, region, visits FROM customer WHERE region LIKE 'e%'";

    @Test
    void comparesAndRepairsOnlyWhatIsPublished() {
        try (Publications rig = Publications.with("shop", "reports")
                .major("shop", 14)
                .ownServer("reports", "log_statement = all")
                .config("""
                        publications:
                          sales:
                            publisher: shop
                            articles:
                              - {table: public.customer, columns: [id, region, visits], where: "region LIKE 'e%' -- Europe"}
                              - public.event
                          stock: {publisher: shop, articles: [public.item]}
                        subscriptions:
                          reporting: {publication: sales, subscriber: reports}
                          stocking: {publication: stock, subscriber: reports}
                        """)
                .create()) {
            Database shop = rig.node("shop");
            Database reports = rig.node("reports");
            shop.execute("""
                    CREATE TABLE customer (id text PRIMARY KEY, card text, region text, visits int DEFAULT 0);
                    INSERT INTO customer SELECT 'c' || i, 'withheld', 'eu' FROM generate_series(1, 2000) i;
                    INSERT INTO customer SELECT 'withheld' || i, 'withheld', 'us' FROM generate_series(1, 2000) i;
                    INSERT INTO customer VALUES ('abroad', 'withheld', 'us');
                    CREATE TABLE event (id int PRIMARY KEY) PARTITION BY RANGE (id);
                    CREATE TABLE early PARTITION OF event DEFAULT; INSERT INTO event VALUES (1), (2);
                    CREATE TABLE item (id int PRIMARY KEY);
                    CREATE TABLE diary AS SELECT 'withheld' AS line""");
            rig.sync();

            // The token of one subscription says nothing of another between the same nodes.
            expect(rig.gemel("pause", "stocking"), 0);
            rig.eventually(() -> {
                shop.execute("INSERT INTO item SELECT count(*) FROM item");
                expect(rig.gemel("wait", "--timeout", "1500ms"), 1, "stocking is paused");
            });
            expect(rig.gemel("resume", "stocking"), 0);

            AtomicBoolean writing = new AtomicBoolean(true);
            CompletableFuture<Void> writer = CompletableFuture.runAsync(
                    () -> {
                        for (int i = 0; writing.get(); i++) {
                            shop.execute(
                                    "UPDATE customer SET visits = visits + 1, region = CASE region WHEN 'eu' THEN 'us' ELSE 'eu' END WHERE id = 'c"
                                            + (100 + i % 1500) + "'");
                        }
                    },
                    work -> new Thread(work).start());
            try {
                expect(rig.gemel("verify"), 0, "All is in order");
                reports.execute("""
                        UPDATE customer SET visits = -1 WHERE id = 'c1'; DELETE FROM customer WHERE id = 'c2';
                        INSERT INTO customer VALUES ('abroad', 'eu', 0); DELETE FROM event WHERE id = 2""");
                expect(
                        rig.gemel("verify", "reporting"),
                        1,
                        "3 differing keys",
                        "(id)=(c1) differs",
                        "(id)=(c2) is only on shop",
                        "(id)=(abroad) is only on reports",
                        "public.early");
                assertThat(failedTables(rig)).containsExactly("public.customer", "public.early");
                expect(rig.gemel("verify", "--repair"), 0, "3 repaired");
            } finally {
                writing.set(false);
                writer.join();
            }
            rig.assertSame("shop", PUBLISHED, "reports", "TABLE customer");
            assertThat(failedTables(rig)).isEmpty();
            assertThat(reports.server().log().contains("withheld"))
                    .as("something withheld reached the subscriber")
                    .isFalse();

            reports.execute("ALTER TABLE customer DROP visits; DROP TABLE early");
            expect(
                    rig.gemel("verify", "reporting"),
                    1,
                    "column public.customer.visits is only on shop",
                    "table public.early is only on shop");
            assertThat(failedTables(rig)).containsExactly("public.customer", "public.early");
        }
    }

    private static List<String> failedTables(Publications rig) {
        Topology topology = new ConfigurationReader(List.of(new PostgresEngine()), rig.environment())
                .read(rig.folder().resolve("gemel.yaml"))
                .topology();
        return Validation.failedTables(topology, topology.oneWay().get(0)).stream()
                .map(TableName::toString)
                .toList();
    }
}
