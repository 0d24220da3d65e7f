package dev.gemel.cli;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import dev.gemel.store.sqlite.SqliteStore;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;

class WholePublicationTest {
    private static final String CHAIN = """
            publications:
              everything: {publisher: shop}
              onward: {publisher: hub}
            subscriptions:
              to-hub: {publication: everything, subscriber: hub}
              to-leaf: {publication: onward, subscriber: leaf}
            """;

    @Test
    void aSubscriberPublishesOnwardThroughReinitAndRemoval() {
        try (Publications rig =
                Publications.with("shop", "hub", "leaf").config(CHAIN).create()) {
            Database shop = rig.node("shop");
            shop.execute("""
                    CREATE TABLE item (id serial PRIMARY KEY, name text UNIQUE);
                    CREATE TABLE sale (item int REFERENCES item, amount int);
                    CREATE VIEW total AS SELECT sum(amount) FROM sale;
                    INSERT INTO item (name) SELECT 'item ' || g FROM generate_series(1, 50) g;
                    INSERT INTO sale SELECT id, id FROM item""");
            assertThat(rig.gemel("check").out()).contains("No obstacles");
            rig.start();
            rig.eventually(() -> assertThat(rig.log()).contains("leaf has its copy"));
            assertThat(rig.node("leaf").value("SELECT last_value FROM item_id_seq"))
                    .isEqualTo("50");
            assertThat(rig.node("leaf").value("SELECT relreplident FROM pg_class WHERE relname = 'sale'"))
                    .isEqualTo("d");
            shop.execute("UPDATE sale SET amount = 0 WHERE item < 9; DELETE FROM sale WHERE item = 50");
            rig.assertSame("shop", "leaf", "TABLE sale");

            rig.node("hub").execute("SET session_replication_role = replica; DELETE FROM item WHERE id = 1");
            Outcome unasked = rig.gemel("reinit", "to-hub", "--article", "public.item");
            assertThat(unasked.exitCode()).isEqualTo(2);
            assertThat(unasked.out())
                    .contains("overwrites 1 table", "public.item")
                    .doesNotContain("public.sale");
            rig.succeed("reinit", "to-hub", "--article", "public.item", "--yes");
            rig.assertSame("shop", "leaf", "TABLE item");

            rig.stop();
            shop.execute("INSERT INTO item (name) VALUES ('unread')");
            await().untilAsserted(() -> assertThat(
                            shop.value("SELECT active FROM pg_replication_slots WHERE slot_name = gemel.slot_name()"))
                    .isEqualTo("f"));
            shop.execute("SELECT pg_drop_replication_slot(gemel.slot_name())");
            assertThat(rig.succeed("reinit", "to-hub", "--yes")).contains("The log of shop is lost");
            assertThat(rig.rows("hub", "TABLE item")).isEqualTo(rig.rows("shop", "TABLE item"));
            rig.start();
            shop.execute("INSERT INTO sale VALUES (1, 77)");
            rig.assertSame("shop", "leaf", "SELECT * FROM sale RIGHT JOIN item ON item = id");

            rig.stop();
            shop.execute("UPDATE gemel.subscriber SET state = 'deactivated'; INSERT INTO sale VALUES (2, 88)");
            new SqliteStore(rig.folder().resolve("gemel-data")).discard("shop");
            rig.start();
            rig.eventually(() -> assertThat(rig.gemel("status").out()).contains("deactivated"));
            assertThat(rig.gemel("reinit", "to-hub", "--article", "public.sale", "--yes")
                            .err())
                    .contains("without --article");
            rig.succeed("reinit", "to-hub", "--yes");
            rig.assertSame("shop", "leaf", "TABLE sale");

            assertThat(rig.gemel("remove", "--yes").err()).contains("Gemel is running");
            rig.stop();
            rig.succeed("remove", "--yes");
            assertThat(rig.rows("leaf", "TABLE total")).isEqualTo(rig.rows("shop", "TABLE total"));
            for (String node : List.of("shop", "hub", "leaf")) {
                assertThat(rig.node(node).value("""
                        SELECT (SELECT count(*) FROM pg_namespace WHERE nspname = 'gemel') + (SELECT count(*) FROM pg_event_trigger)
                             + (SELECT count(*) FROM pg_replication_slots WHERE database = current_database())""")).isEqualTo("0");
            }
        }
    }
}
