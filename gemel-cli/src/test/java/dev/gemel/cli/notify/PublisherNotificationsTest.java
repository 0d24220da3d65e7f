package dev.gemel.cli.notify;

import static dev.gemel.cli.notify.Watcher.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gemel.cli.outlet.Hook;
import dev.gemel.cli.rig.Publications;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Notifications beside a publication that names none of their tables. */
class PublisherNotificationsTest {
    private static final String PUBLICATION = """
            publications:
              people: {publisher: shop, articles: [{table: public.person, columns: [id]}], access: [pnt_analyst]}
            subscriptions: {reporting: {publication: people, subscriber: reports}}
            distributor: {retention: {max: 1h}}
            alerts: {retrying: 0s}
            """;
    private static final String NOTIFICATIONS = """
            notifications:
              hooked: {node: shop, tables: public.sale, webhook: '%s', secret: hidden-secret}
              load:
                node: shop
                tables: public.fact
                after: {changes: 3, quiet: 5m}
                rows: false
                command: [sh, -c, cat >> loads]
            """;

    private static Hook hook;
    private static Publications rig;
    private static Database shop;

    @BeforeAll
    static void start() {
        hook = new Hook();
        rig = Publications.with("shop", "reports")
                .config(PUBLICATION + NOTIFICATIONS.formatted(hook.url()))
                .create();
        shop = rig.node("shop");
        shop.execute("""
                CREATE ROLE pnt_analyst LOGIN; CREATE ROLE pnt_outsider LOGIN;
                CREATE TABLE person (id int PRIMARY KEY, salary int);
                CREATE TABLE fact (id int);
                CREATE TABLE sale (id int PRIMARY KEY) PARTITION BY RANGE (id);
                CREATE TABLE early PARTITION OF sale FOR VALUES FROM (0) TO (100)""");
        rig.sync();
    }

    @AfterAll
    static void close() {
        rig.close();
        hook.close();
    }

    @Test
    void checkNamesTheLineOfAnUnknownTableAndOfABadCondition() {
        rig.configure("bad.yaml", """
                notifications:
                  bad:
                    node: shop
                    tables:
                      - public.fact
                      - public.fcat
                    where: totl > 1
                    command: [cat]
                """ + PUBLICATION, Map.of());
        Outcome check = rig.gemel("check", "-c", "bad.yaml");
        assertThat(check.exitCode()).isEqualTo(3);
        assertThat(check.out())
                .contains("bad.yaml:6: notification bad: node shop has no table public.fcat")
                .contains("bad.yaml:7: notification bad: the filter of public.fact does not compile");
    }

    @Test
    void aCommandRunsAfterEnoughChangesOrAQuietPeriod() {
        shop.execute("INSERT INTO fact VALUES (1)");
        shop.execute("INSERT INTO fact VALUES (2)");
        shop.execute("INSERT INTO fact VALUES (3), (4)");
        shop.execute("INSERT INTO fact VALUES (5)");
        soon(() -> assertThat(loads())
                .extracting(load -> load.get("count").asInt())
                .containsExactly(4));
        assertThat(loads().get(0).has("changes")).isFalse();
        assertThat(loads().get(0).get("tables")).hasToString("{\"public.fact\":4}");
        rig.sync();
        rig.clock().skip(Duration.ofMinutes(6));
        // Any commit wakes it before its wait is over.
        rig.sync();
        soon(() -> assertThat(loads())
                .extracting(load -> load.get("count").asInt())
                .containsExactly(4, 1));
    }

    private static List<JsonNode> loads() {
        return Documents.in(rig.folder().resolve("loads"));
    }

    @Test
    void aFailingReceiverIsVisibleHoldsBackNothingAndKeepsItsChangesWithinTheRetention() {
        hook.answer(503);
        shop.execute("INSERT INTO sale VALUES (1)");
        soon(() -> assertThat(rig.gemel("status").out())
                .containsPattern("hooked +shop +webhook +retrying")
                .contains("notification hooked: the webhook answered with status 503"));
        shop.execute("CREATE TABLE late PARTITION OF sale DEFAULT; INSERT INTO sale VALUES (100); DROP TABLE late");
        shop.execute("INSERT INTO person VALUES (1, 1)");
        rig.sync();
        assertThat(rig.node("reports").column("SELECT id FROM person")).contains("1");
        rig.succeed("jobs", "run", "distribution-cleanup");
        soon(() -> assertThat(rig.gemel("alerts").out()).contains("notification hooked on shop"));
        assertThat(rig.succeed("history")).contains("status 503");
        hook.answer(204);
        soon(() -> assertThat(taken()).containsExactly("shop insert public.early 1", "shop insert public.late 100"));

        hook.answer(400);
        shop.execute("INSERT INTO sale VALUES (2)");
        soon(() -> assertThat(rig.gemel("status").out()).contains("status 400"));
        assertThat(rig.succeed("skip", "hooked")).contains("status 400");
        soon(() -> assertThat(rig.gemel("status").out()).containsPattern("hooked +shop +webhook +running"));

        shop.execute("INSERT INTO sale VALUES (3)");
        soon(() -> assertThat(rig.gemel("status").out()).containsPattern("hooked +shop +webhook +retrying"));
        rig.sync();
        rig.clock().skip(Duration.ofHours(2));
        rig.succeed("jobs", "run", "distribution-cleanup");
        soon(() -> assertThat(rig.gemel("status").out()).contains("changes of shop were missed", "gemel skip hooked"));
        hook.answer(204);
        shop.execute("INSERT INTO sale VALUES (4)");
        rig.succeed("pause", "hooked");
        rig.succeed("skip", "hooked");
        soon(() -> assertThat(rig.gemel("status").out()).containsPattern("hooked +shop +webhook +paused +2 "));
        rig.succeed("resume", "hooked");
        soon(() -> assertThat(taken()).hasSize(3).endsWith("shop insert public.early 4"));
        assertThat(rig.log() + rig.gemel("status").out()).doesNotContain("hidden-");
    }

    private static List<String> taken() {
        return Documents.changes(Documents.takenBy(hook));
    }

    @Test
    void aLoginWatchesOnlyWhatItsPublicationsGive() {
        String config = PUBLICATION + NOTIFICATIONS.formatted(hook.url());
        rig.configure("outsider.yaml", config, Map.of("shop", shop.url("pnt_outsider")));
        rig.configure("analyst.yaml", config, Map.of("shop", shop.url("pnt_analyst")));
        assertThat(rig.gemel("watch", "-c", "outsider.yaml").err()).contains("not on the access list");
        assertThat(rig.gemel("watch", "fact", "-c", "analyst.yaml").exitCode()).isEqualTo(3);
        assertThat(rig.gemel("pause", "load", "-c", "analyst.yaml").exitCode()).isEqualTo(3);

        Watcher analyst = new Watcher(rig, "-c", "analyst.yaml");
        shop.execute("COMMENT ON TABLE person IS 'hidden'; INSERT INTO person VALUES (7, 90000)");
        assertThat(analyst.until("id=7")).singleElement().asString().endsWith("insert public.person id=7");
    }
}
