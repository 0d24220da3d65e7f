package dev.gemel.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules of dialogs, groups and queues, on the oldest server that Gemel supports. */
class DialogTest extends OneNode {
    @Override
    Publications.Plan plan() {
        return super.plan().major("solo", 14);
    }

    @Test
    void messagesComeOnceInOrderAndOnlyWithACommit() {
        one.services("a1", "a2");
        String handle = one.dialog("a1", "a2", "first");
        one.run("BEGIN; SELECT gemel.send('%s', body => 'never'); ROLLBACK", handle);
        one.run("SELECT gemel.send_batch('%s', 'DEFAULT', '{second,third}')", handle);
        one.run("BEGIN; SELECT gemel.receive('a2'); ROLLBACK");

        String next = "SELECT sequence_number || body FROM gemel.receive('a2', top => %s)";
        assertThat(one.column(next, 1)).containsExactly("0first");
        assertThat(one.column(next, 1)).containsExactly("1second");
        one.send(handle, "fourth");
        assertThat(one.column(next, 10)).containsExactly("2third", "3fourth");
        assertThat(one.column(next, 10)).isEmpty();

        one.run("SELECT gemel.send_binary('%s', 'DEFAULT', '\\x00ff')", one.handleOf("a2"));
        assertThat(one.value("SELECT (conversation_handle, body, binary_body) FROM gemel.receive('a1')"))
                .isEqualTo("(" + handle + ",,\"\\\\x00ff\")");
    }

    @Test
    void sendingLeavesTheCallersLastValueAlone() {
        one.services("l1", "l2");
        one.run("CREATE TEMP SEQUENCE s START 77; SELECT nextval('s')");
        one.dialog("l1", "l2", "x");
        one.run("BEGIN; SELECT gemel.receive('l2'); ROLLBACK; SELECT gemel.receive('l2')");
        assertThat(one.value("SELECT lastval()")).isEqualTo("77");
    }

    @Test
    void anEndComesLastAndEndsTheSending() {
        one.services("b1", "b2");
        String handle = one.dialog("b1", "b2", "x");
        String far = one.handleOf("b2");
        one.send(far, "unread");
        one.run("SELECT gemel.end_conversation('%s')", handle);

        one.refuses("GB011", "SELECT gemel.send('%s')", handle);
        one.refuses("GB011", "SELECT gemel.send('%s')", far);
        one.refuses("GB010", "SELECT gemel.send(gen_random_uuid())");
        assertThat(one.receive("b1")).isEmpty();
        assertThat(one.receive("b2")).containsExactly("x", "gemel/EndDialog");
        one.run("SELECT gemel.end_conversation('%s')", far);
        assertThat(one.column("SELECT state FROM gemel.conversation_endpoints WHERE service IN ('b1', 'b2')"))
                .isEmpty();
    }

    @Test
    void anOlderSnapshotCannotActOnWhatTheDialogWas() {
        one.services("r1");
        String handle = one.dialog("r1", "r2", "x");
        String snapshot = "ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1";
        other.run(snapshot);
        one.send(handle, "y");
        other.refuses("40001", "SELECT gemel.end_conversation('%s')", handle);

        other.run(snapshot);
        one.services("r2");
        rig.eventually(() -> assertThat(one.peek("r2")).hasSize(2));
        other.refuses("40001", "SELECT gemel.send('%s')", handle);

        other.run(snapshot);
        one.run("SELECT gemel.end_conversation('%s')", handle);
        other.refuses("40001", "SELECT gemel.send('%s')", handle);
    }

    @Test
    void theReadersPlannerSettingsDoNotChangeTheOrder() {
        one.services("q1", "q2");
        one.dialog("q1", "q2", "a", "b");
        // Enabling a queue rewrites the rows that were rolled back, which puts them last in the table.
        one.run("BEGIN; SELECT gemel.receive('q2', 1); ROLLBACK; SELECT gemel.alter_queue('q2', status => true)");
        other.run("SET enable_indexscan = off");
        assertThat(other.receive("q2")).containsExactly("a", "b");
    }

    @Test
    void aTriggerThatDefersMoreWorkStaysWithTheActivatedRole() {
        try (Desk app = new Desk(rig.node("solo"), "app")) {
            app.services("t1", "t2");
            app.run("""
                    CREATE SCHEMA app;
                    CREATE TABLE chain (n int, who name DEFAULT current_user);
                    CREATE FUNCTION extend() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                        SET CONSTRAINTS ALL DEFERRED;
                        INSERT INTO app.chain SELECT NEW.n + 1 WHERE NEW.n < 4;
                        RETURN NULL;
                    END $$;
                    CREATE CONSTRAINT TRIGGER extend AFTER INSERT ON chain INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION extend();
                    CREATE PROCEDURE take() LANGUAGE sql AS $$ INSERT INTO app.chain SELECT 1 FROM gemel.receive('t2') $$;
                    SELECT gemel.alter_queue('t2', procedure => 'take')""");
            app.dialog("t1", "t2", "x");
        }
        rig.eventually(
                () -> assertThat(one.column("SELECT who FROM app.chain")).containsExactly("app", "app", "app", "app"));
    }

    @Test
    void aTimerComesFirstThenAnErrorThenTheRest() {
        one.services("c1", "c2");
        String handle = one.dialog("c1", "c2", "x");
        String far = one.handleOf("c2");
        one.refuses("GB004", "SELECT gemel.end_conversation('%s', -1, 'not mine')", handle);
        one.run("SELECT gemel.end_conversation('%s', 42, 'a < b')", handle);
        one.run("SELECT gemel.begin_timer('%1$s', '1 hour'), gemel.begin_timer('%1$s', '1 ms')", far);

        rig.eventually(() -> assertThat(one.peek("c2")).hasSize(3));
        assertThat(one.value("SELECT body FROM gemel.messages WHERE queue = 'c2' AND message_type = 'gemel/Error'"))
                .isEqualTo("<Error><Code>42</Code><Description>a &lt; b</Description></Error>");
        one.refuses("GB012", "SELECT gemel.send('%s')", far);
        assertThat(one.receive("c2")).containsExactly("gemel/DialogTimer", "gemel/Error 42", "x");
        assertThat(one.value("SELECT timer_at FROM gemel.conversation_endpoints WHERE service = 'c2'"))
                .isNull();
    }

    @Test
    void aLifetimeFailsBothSides() {
        one.services("d1", "d2");
        one.run("SELECT gemel.send(gemel.begin_dialog('d1', 'd2', lifetime => '300 ms'), body => 'x')");
        rig.eventually(() -> assertThat(one.peek("d1")).containsExactly("gemel/Error -8489"));
        rig.eventually(() -> assertThat(one.peek("d2")).containsExactly("x", "gemel/Error -8489"));
        one.refuses("GB012", "SELECT gemel.send('%s')", one.handleOf("d1"));
    }

    @Test
    void aCleanupTellsNobody() {
        one.services("e1", "e2");
        one.run("SELECT gemel.end_conversation('%s', cleanup => true)", one.dialog("e1", "e2", "x"));
        assertThat(one.receive("e2")).containsExactly("x");
        assertThat(one.column("SELECT state FROM gemel.conversation_endpoints WHERE service = 'e1'"))
                .isEmpty();
    }

    @Test
    void aGroupIsHeldByOneTransactionWhileOthersAreReadAndArrivalsGoOn() {
        one.services("f1", "f2");
        String first = one.dialog("f1", "f2", "1a", "1b");
        one.dialog("f1", "f2", "2a");

        assertThat(other.column("BEGIN; SELECT body FROM gemel.receive('f2', 1)"))
                .containsExactly("1a");
        one.send(first, "1c");
        assertThat(one.receive("f2")).containsExactly("2a");
        assertThat(one.receive("f2")).isEmpty();
        assertThat(one.value("SELECT gemel.get_conversation_group('f2')")).isNull();
        other.run("COMMIT");
        assertThat(
                        one.column(
                                "SELECT body FROM gemel.receive('f2', conversation_group => gemel.get_conversation_group('f2'))"))
                .containsExactly("1b", "1c");

        other.run("BEGIN; SELECT gemel.send('%s')", first);
        one.run("SET lock_timeout = '10ms'");
        one.refuses("55P03", "SELECT gemel.send('%s')", first);
    }

    @Test
    void relatedDialogsAreReceivedTogether() {
        one.services("g1", "g2");
        String first = one.dialog("g1", "g2", "1");
        one.run("SELECT gemel.send(gemel.begin_dialog('g1', 'g2', related_conversation => '%s'), body => '2')", first);
        String third = one.dialog("g1", "g2", "3");
        for (int i = 0; i < 3; i++) {
            one.run("SELECT gemel.send(conversation_handle, body => 're' || body) FROM gemel.receive('g2')");
        }
        String group = one.value(
                "SELECT conversation_group_id FROM gemel.conversation_groups WHERE service = 'g1' AND conversations = 2");

        assertThat(one.column("BEGIN; SELECT body FROM gemel.receive('g1'); ROLLBACK"))
                .containsExactly("re1", "re2");
        one.run("SELECT gemel.move_conversation('%s', '%s')", third, group);
        assertThat(one.column("SELECT body FROM gemel.receive('g1', handle => '%s')", first))
                .containsExactly("re1");
        assertThat(one.receive("g1")).containsExactly("re2", "re3");
        one.refuses("GB004", "SELECT gemel.begin_dialog('g2', 'g1', related_group => '%s')", group);
    }

    @Test
    void theMostSpecificPriorityCountsAndIsFixedAtTheStart() {
        one.services("h1", "h2", "h3", "hub");
        one.run("""
                SELECT gemel.create_priority('usual', 3, local_service => 'hub'),
                       gemel.create_priority('urgent', 9, local_service => 'hub', remote_service => 'h2'),
                       gemel.create_priority('slow', 1, contract => 'DEFAULT', remote_service => 'h3')""");
        for (String from : List.of("h3", "h1", "h2")) {
            one.dialog(from, "hub", from);
        }
        one.run("SELECT gemel.alter_priority('slow', 10), gemel.drop_priority('urgent')");
        one.refuses("GB004", "SELECT gemel.alter_priority('slow', 11)");

        for (String expected : List.of("h2 9", "h1 3", "h3 1")) {
            assertThat(one.value("SELECT body || ' ' || priority FROM gemel.receive('hub')"))
                    .isEqualTo(expected);
        }
    }

    @Test
    void aDisabledQueueKeepsArrivalsWaiting() {
        one.services("i1", "i2");
        String handle = one.dialog("i1", "i2", "before");
        one.run("SELECT gemel.alter_queue('i2', status => false)");
        one.send(handle, "during");

        one.refuses("GB017", "SELECT gemel.receive('i2')");
        assertThat(one.peek("i2")).containsExactly("before");
        assertThat(one.reasons("i2")).containsExactly("queue 'i2' is disabled");
        one.run("SELECT gemel.alter_queue('i2', status => true)");
        assertThat(one.receive("i2")).containsExactly("before", "during");
    }

    @Test
    void retentionLastsUntilTheDialogEnds() {
        one.services("j1", "j2");
        one.run("SELECT gemel.alter_queue('j2', retention => true)");
        one.dialog("j1", "j2", "in");
        one.run("SELECT gemel.send(conversation_handle, body => 'out') FROM gemel.receive('j2', 1)");

        String kept = "SELECT status || ' ' || body FROM gemel.messages WHERE queue = 'j2'";
        assertThat(one.column(kept)).containsExactlyInAnyOrder("received in", "sent out");
        one.run("SELECT gemel.end_conversation('%s')", one.handleOf("j2"));
        assertThat(one.column(kept)).isEmpty();
    }

    @Test
    void aBroadcastReachesAllWhoStayAndTakesNoAnswer() {
        one.services("k0", "k1", "k2");
        String handle = one.value("SELECT gemel.begin_broadcast('k0', '{k1,k2}')");
        one.send(handle, "x");
        one.refuses("GB016", "SELECT gemel.send('%s')", one.handleOf("k1"));
        assertThat(one.receive("k1")).containsExactly("x");
        one.run("SELECT gemel.end_conversation('%s')", one.handleOf("k1"));
        one.send(handle, "y");
        assertThat(one.peek("k0")).isEmpty();
        one.run("SELECT gemel.end_conversation('%s')", handle);

        assertThat(one.receive("k1")).isEmpty();
        assertThat(one.receive("k2")).containsExactly("x", "y", "gemel/EndDialog");
    }

    @Test
    void messagesWaitForAServiceThatIsCreatedLater() {
        one.services("m1");
        one.run("SELECT gemel.end_conversation('%s')", one.dialog("m1", "m2", "x", "y"));
        assertThat(one.reasons("m2")).containsExactly("there is no route to service 'm2'");
        one.services("m2");
        rig.sync();
        assertThat(one.receive("m2")).containsExactly("x", "y", "gemel/EndDialog");
    }

    @Test
    void badBodiesAreRefusedAndUseNoNumber() {
        one.services("n1", "n2");
        String handle = one.dialog("n1", "n2");
        one.refuses("GB004", "SELECT gemel.send('%s', 'DEFAULT', NULL)", handle);
        one.refuses("GB004", "SELECT gemel.send_batch('%s', 'DEFAULT', '{a,NULL}')", handle);
        one.refuses("GB014", "SELECT gemel.send('%s', 'DEFAULT', repeat('x', 16777217))", handle);
        one.refuses("GB014", "SELECT gemel.send_batch('%s', 'DEFAULT', array_fill(''::text, '{100001}'))", handle);
        one.run(
                "SELECT gemel.send_batch('%1$s', 'DEFAULT', '{}'), gemel.send('%1$s', 'DEFAULT', repeat('x', 16777216))",
                handle);
        assertThat(one.column("SELECT (sequence_number, length(body)) FROM gemel.receive('n2')"))
                .containsExactly("(0,16777216)");
    }

    @Test
    void finishedDialogsAreForgotten() {
        one.services("o1");
        String late = one.dialog("o1", "o2", "x");
        one.services("o2");
        rig.sync();
        one.dialog("o1", "o2", "y");
        one.run(
                "SELECT gemel.end_conversation(conversation_handle) FROM gemel.conversation_endpoints WHERE service ~ '^o'");
        rig.sync();
        one.run("UPDATE gemel.broker_endpoint SET ended_at = ended_at - interval '1 hour' WHERE service ~ '^o'");
        rig.restart();
        rig.eventually(() -> assertThat(one.column("SELECT handle FROM gemel.broker_endpoint WHERE service ~ '^o'"))
                .isEmpty());
        one.refuses("GB010", "SELECT gemel.send('%s')", late);
    }
}
