package dev.gemel.cli.notify;

import static dev.gemel.cli.notify.Watcher.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.outlet.Hook;
import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Outcome;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Watching twins, and being told of their changes. */
class TwinNotificationsTest {
    private static Hook hook;
    private static Twins twins;

    @BeforeAll
    static void connect() {
        hook = new Hook();
        twins = Twins.with().config("""
                          exclude: [public.cache]
                        notifications:
                          big:
                            tables: public.orders
                            where: total > 100
                            webhook: %s
                            secret: hidden-secret
                          queued: {tables: public.job, service: {name: audit, node: b}}
                        """.formatted(hook.url())).create();
        twins.a().execute("""
                CREATE TABLE orders (id int PRIMARY KEY, total int);
                CREATE TABLE note (id int PRIMARY KEY, body text);
                CREATE TABLE job (id int PRIMARY KEY);
                CREATE TABLE cache (id int)""");
        Outcome early = twins.gemel("watch");
        assertThat(early.exitCode()).isOne();
        assertThat(early.err()).contains("nothing is reading the log of a");
        twins.connect();
    }

    @AfterAll
    static void close() {
        twins.close();
        hook.close();
    }

    @Test
    void watchShowsEachChangeOnceFromEitherTwin() {
        Watcher watcher = new Watcher(twins, "--json", "public.log*");
        twins.a().execute("CREATE TABLE log (id int PRIMARY KEY) PARTITION BY RANGE (id)");
        twins.a().execute("CREATE TABLE part PARTITION OF log DEFAULT");
        twins.a().execute("CREATE TABLE other (id int); INSERT INTO other VALUES (7); INSERT INTO log VALUES (1)");
        twins.a().execute("BEGIN; INSERT INTO log VALUES (9); ROLLBACK");
        twins.sync();
        twins.b().execute("UPDATE log SET id = 2; DELETE FROM log; TRUNCATE other, log");
        twins.b().execute("CREATE INDEX by_id ON log (id)");
        twins.sync();
        twins.a().execute("INSERT INTO log VALUES (31415)");
        assertThat(watcher.until("\"31415\"").stream().map(Documents::parse).map(Documents::brief))
                .containsExactly(
                        "a ddl CREATE TABLE log (id int PRIMARY KEY) PARTITION BY RANGE (id)",
                        "a ddl CREATE TABLE part PARTITION OF log DEFAULT",
                        "a insert public.part 1",
                        "b update public.part 2",
                        "b delete public.part 2",
                        "b truncate public.part",
                        "b ddl CREATE INDEX by_id ON log (id)",
                        "a insert public.part 31415");
    }

    @Test
    void watchKeepsDataFromTheTerminalAndEndsWithItsPipe() {
        Watcher readable = new Watcher(twins, "note");
        Watcher json = new Watcher(twins, "note", "--json");
        Watcher piped = new Watcher(twins);
        piped.closePipe();
        String body = "\u001b[2J\r\n\u009b\u007f\u202e'";
        twins.b().execute("INSERT INTO note VALUES (1, $$" + body + "$$), (2, NULL)");
        List<String> lines = readable.until("id=2 body=NULL");
        assertThat(lines).hasSize(2);
        assertThat(lines.get(0)).endsWith(" b insert public.note id=1 body='\\u001b[2J\\r\\n\\u009b\\u007f\\u202e'''");
        String line = json.until("null}}").get(0);
        assertThat(line).matches("[ -~]+");
        assertThat(Documents.parse(line).at("/new/body").asText()).isEqualTo(body);
        assertThat(piped.exitCode()).isZero();
    }

    @Test
    void watchRefusesWhatItCannotShow() {
        Outcome unknown = twins.gemel("watch", "ordres");
        assertThat(unknown.exitCode()).isEqualTo(2);
        assertThat(unknown.err()).contains("there is no table ordres on a or b");
        assertThat(twins.gemel("watch", "public.cache").err()).contains("public.cache are not captured");
        assertThat(twins.gemel("watch", "--node", "c").err()).contains("Name a or b");
    }

    @Test
    void aServiceGetsEachChangeExactlyOnce() {
        twins.b().execute("SELECT gemel.create_queue('inbox'); SELECT gemel.create_service('audit', 'inbox')");
        twins.a().execute("INSERT INTO job VALUES (1)");
        soon(() -> assertThat(twins.gemel("status").out()).contains("does not accept contract 'DEFAULT'"));

        // The overflow fails the transaction that has just sent, as a crash at that point would.
        twins.b().execute("""
                UPDATE gemel.notification SET sent = 9223372036854775807 WHERE agent LIKE '% from a';
                SELECT gemel.alter_service('audit', contracts => '{DEFAULT}')""");
        soon(() -> assertThat(twins.gemel("status").out()).contains("bigint out of range"));
        twins.b()
                .execute(
                        "UPDATE gemel.notification SET sent = 0 WHERE agent LIKE '% from a'; INSERT INTO job VALUES (2)");
        soon(() -> assertThat(queued()).containsExactlyInAnyOrder("a insert public.job 1", "b insert public.job 2"));

        twins.b()
                .execute(
                        "SELECT gemel.end_conversation(handle) FROM gemel.broker_endpoint WHERE NOT is_initiator AND ended_at IS NULL");
        twins.a().execute("INSERT INTO job VALUES (3)");
        soon(() -> assertThat(queued()).containsExactly("a insert public.job 3"));
    }

    private static List<String> queued() {
        return Documents.changes(
                twins.b().column("SELECT body FROM gemel.messages WHERE message_type = 'DEFAULT'").stream()
                        .map(Documents::parse)
                        .toList());
    }

    @Test
    void aWebhookGetsTheRowsThatMeetItsConditionOnceFromEitherTwin() {
        twins.a().execute("INSERT INTO orders VALUES (1, 50), (2, 200), (3, NULL)");
        twins.sync();
        twins.b().execute("UPDATE orders SET total = 60; UPDATE orders SET total = 300 WHERE id = 1");
        twins.sync();
        soon(() -> assertThat(Documents.changes(Documents.takenBy(hook))).hasSize(3));
        // As the server does with one that is idle.
        assertThat(twins.a().column("""
                SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                WHERE datname = current_database() AND application_name LIKE '%row reader%'""")).isNotEmpty();
        twins.a().execute("DELETE FROM orders");
        twins.sync();
        twins.b().execute("TRUNCATE orders");
        soon(() -> assertThat(Documents.changes(Documents.takenBy(hook)))
                .containsExactlyInAnyOrder(
                        "a insert public.orders 2",
                        "b update public.orders 2",
                        "b update public.orders 1",
                        "a delete public.orders 1",
                        "b truncate public.orders"));
        assertThat(twins.log()).doesNotContain("notification big on a will try again");
        assertThat(hook.requests()).allSatisfy(request -> {
            assertThat(request.header("webhook-signature")).startsWith("v1,");
            assertThat(request.header("webhook-id"))
                    .isEqualTo(Documents.parse(request.body()).get("id").asText());
        });
        soon(() -> assertThat(twins.gemel("status").out())
                .containsPattern("big +a +webhook +running +2 ")
                .containsPattern("big +b +webhook +running +3 "));
    }
}
