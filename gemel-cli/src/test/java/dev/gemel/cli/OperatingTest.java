package dev.gemel.cli;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.postgres.connect.Sql;
import dev.gemel.testkit.Outcome;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The commands of an operator's day, on one pair of running twins. Each test leaves them healthy. */
class OperatingTest {
    private static Twins twins;

    @BeforeAll
    static void connect() {
        twins = Twins.create();
        twins.a().execute("CREATE TABLE note (id int PRIMARY KEY, body text)");
        assertThat(expect(1, "status").out()).contains("not set up", "gemel run");
        assertThat(expect(1, "wait", "--timeout", "1s").err()).contains("node a to be set up");
        assertThat(expect(0, "check", "--sql").out()).contains("CREATE SCHEMA gemel");
        assertThat(expect(0, "check", "--json").out()).contains("\"ok\" : true");
        twins.connect();
    }

    @AfterEach
    void endsHealthy() {
        twins.start();
        expect(0, "wait");
        await().untilAsserted(() -> assertThat(expect(0, "status").out()).contains("Healthy."));
        assertThat(twins.difference()).isEmpty();
    }

    @AfterAll
    static void close() {
        twins.close();
    }

    private static Outcome expect(int exitCode, String... arguments) {
        Outcome outcome = twins.gemel(arguments);
        assertThat(outcome.exitCode()).as(outcome.out() + outcome.err()).isEqualTo(exitCode);
        return outcome;
    }

    private static void awaitHealth(int code) {
        HttpClient client = HttpClient.newHttpClient();
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + twins.monitorPort() + "/health"))
                .build();
        await().ignoreExceptions()
                .until(() -> client.send(request, HttpResponse.BodyHandlers.discarding())
                                .statusCode()
                        == code);
    }

    @Test
    void aPauseHoldsChangesBackAndShowsEverywhere() {
        awaitHealth(200);
        expect(0, "pause", "a-to-b");
        twins.a().execute("INSERT INTO note VALUES (1, 'held')");

        assertThat(expect(1, "wait", "--timeout", "1s").err()).contains("a-to-b is paused", "gemel resume a-to-b");
        assertThat(twins.b().value("SELECT count(*) FROM note WHERE id = 1")).isEqualTo("0");
        assertThat(expect(1, "status", "--json").out()).contains("\"state\" : \"paused\"", "\"healthy\" : false");
        awaitHealth(503);

        expect(0, "resume", "a-to-b");
        expect(0, "wait");
        assertThat(twins.b().value("SELECT body FROM note WHERE id = 1")).isEqualTo("held");
    }

    @Test
    void nothingRunningIsNotHealthy() {
        assertThat(twins.stop()).isZero();

        await().untilAsserted(() -> assertThat(expect(1, "status").out()).containsPattern("a-to-b +stopped"));
        assertThat(expect(1, "wait", "--timeout", "1s").err()).contains("is not running");
    }

    @Test
    void aConnectionLostDuringTheStartDoesNotEndTheService() throws SQLException {
        String cutWaiters = """
                SELECT bool_or(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity
                WHERE datname = current_database() AND wait_event = 'relation'""";
        twins.hold();
        try (Connection holder = twins.b().connect();
                Statement statement = holder.createStatement()) {
            statement.execute("BEGIN; LOCK gemel.node");
            twins.start();
            // Twice, since the access check that comes first tolerates a node that is down.
            for (int cut = 0; cut < 2; cut++) {
                await().until(() -> twins.b().value(cutWaiters) != null);
            }
        }
        expect(0, "wait", "--timeout", "30s");
    }

    @Test
    void aDisabledTriggerIsNotHealthy() {
        String trigger = twins.b().value("SELECT min(evtname::text) FROM pg_event_trigger");
        twins.b().execute("ALTER EVENT TRIGGER " + Sql.name(trigger) + " DISABLE");

        assertThat(expect(1, "status").out()).contains(trigger, "remedy");

        twins.b().execute("ALTER EVENT TRIGGER " + Sql.name(trigger) + " ENABLE ALWAYS");
    }

    @Test
    void aLosingRowIsListedOnceAndCanBeRestored() {
        twins.hold();
        twins.b().execute("INSERT INTO note VALUES (2, E'overruled \\033[2J')");
        twins.a().execute("INSERT INTO note VALUES (2, 'later')");
        twins.start();
        expect(0, "wait");

        String listed = expect(0, "conflicts").out();
        assertThat(listed).containsOnlyOnce("overruled \\u001b[2J").contains("public.note (id=2)", "a won");
        assertThat(expect(0, "conflicts", "--json").out()).contains("\"kind\" : \"insert_insert\"");

        expect(0, "conflicts", "restore", listed.substring(0, listed.indexOf(' ')));
        expect(0, "wait");

        assertThat(twins.b().value("SELECT body FROM note WHERE id = 2")).startsWith("overruled");
        assertThat(expect(0, "conflicts", "--limit", "1").out()).contains("restore", "a lost: (id=2, body=later)");
        expect(2, "conflicts", "restore", "999");
    }

    @Test
    void aLosingUpdateIsListedAndRestoredWithTheLargeValueThatItLeftUnchanged() {
        twins.a().execute("""
                CREATE TABLE paper (id int PRIMARY KEY, title text, body text);
                ALTER TABLE paper ALTER body SET STORAGE EXTERNAL;
                INSERT INTO paper VALUES (1, 'draft', repeat('x', 9000))""");
        twins.hold();
        twins.b().execute("UPDATE paper SET title = 'final'");
        twins.a().execute("DELETE FROM paper");
        twins.start();
        expect(0, "wait");

        assertThat(expect(0, "conflicts").out()).containsOnlyOnce("title=final").contains("body=xxx");
        expect(0, "conflicts", "restore", twins.a().value("SELECT id FROM gemel.conflict WHERE table_name = 'paper'"));
        expect(0, "wait");

        assertThat(twins.a().value("SELECT title || length(body) FROM paper")).isEqualTo("final9000");
    }

    @Test
    void aBlockedChangeEndsTheWaitEarlyAndIsSkippedOnRecord() {
        expect(2, "skip", "a-to-b");
        twins.hold();
        twins.a().execute("CREATE FUNCTION clash() RETURNS int RETURN 1");
        twins.b().execute("SELECT gemel.quiet(true); CREATE FUNCTION clash() RETURNS text RETURN 'b'");
        twins.start();

        assertThat(expect(1, "wait", "--timeout", "5m").err()).contains("a-to-b is blocked", "clash");
        assertThat(expect(1, "status").out()).containsPattern("a-to-b +blocked").containsPattern("b-to-a +running");

        assertThat(expect(0, "skip", "a-to-b").out()).contains("clash");
        twins.sync();
        assertThat(twins.gemel("status").out()).contains("skipped on a-to-b by postgres");
        twins.a().execute("DROP FUNCTION clash");
    }

    @Test
    void aLostSlotShowsWithNothingRunningAndReinitRecovers() {
        twins.hold();
        await().ignoreExceptions()
                .untilAsserted(() -> twins.a().execute("SELECT pg_drop_replication_slot(gemel.slot_name())"));
        assertThat(expect(1, "status").out()).containsPattern("a-to-b +blocked").contains("is gone", "gemel reinit");

        twins.a().execute("SELECT pg_create_logical_replication_slot(gemel.slot_name(), 'pgoutput')");
        assertThat(expect(1, "status").out()).contains("was recreated");

        assertThat(expect(0, "reinit", "a-to-b", "--yes").out()).contains("b is a new copy of a");
    }

    @Test
    void destructiveCommandsChangeNothingUnasked() {
        assertThat(expect(2, "remove").err()).contains("--yes");
        Outcome reinit = expect(2, "reinit", "a-to-b");

        assertThat(reinit.out()).contains("All rows of b");
        assertThat(reinit.err()).contains("--yes");
    }
}
