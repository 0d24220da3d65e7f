package dev.gemel.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.client.Broker;
import dev.gemel.client.Dialog;
import dev.gemel.client.Message;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class ClientTest extends OneNode {
    private static final Duration FOR_EVER = Duration.ofHours(1);

    /** Has the other session wait on the queue, and returns once it sleeps with nothing sent to the server. */
    private FutureTask<List<Message>> waiting(String queue) {
        String pid = other.value("SELECT pg_backend_pid()");
        FutureTask<List<Message>> task = new FutureTask<>(() -> {
            other.connection().setAutoCommit(false);
            return Broker.on(other.connection()).receive(queue, 10, FOR_EVER);
        });
        new Thread(task).start();
        rig.eventually(() -> assertThat(one.value("SELECT state || query FROM pg_stat_activity WHERE pid = %s", pid))
                .startsWith("idleSELECT gemel.is_idle"));
        return task;
    }

    @Test
    void aConversationInTheApplicationsTransactions() throws Exception {
        one.services("a1", "a2");
        Broker broker = Broker.on(one.connection());
        UUID group = UUID.randomUUID();
        UUID handle = broker.beginDialog(
                Dialog.between("a1", "a2", "DEFAULT").inGroup(group).withLifetime(FOR_EVER));
        broker.send(handle, "DEFAULT", List.of("x", "it's \"y\""));
        broker.send(handle, "DEFAULT", new byte[] {0, 1});

        List<Message> messages = broker.receive("a2", 10);
        assertThat(messages).extracting(Message::body).containsExactly("x", "it's \"y\"", null);
        assertThat(messages.get(2).binaryBody()).containsExactly(0, 1);
        broker.endConversation(messages.get(0).handle(), 7, "no");
        assertThat(broker.receive("a1", handle, 1, Duration.ZERO))
                .singleElement()
                .satisfies(error -> {
                    assertThat(error.endsDialog()).isTrue();
                    assertThat(error.group()).isEqualTo(group);
                });
        assertThatThrownBy(() -> broker.send(handle, "DEFAULT", "z"))
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("GB012"));
        assertThat(broker.receive("a2", 1, Duration.ofMillis(20))).isEmpty();
    }

    @Test
    void aBlockingReceiveSleepsUntilItIsWoken() throws Exception {
        one.services("b1", "b2");
        FutureTask<List<Message>> received = waiting("b2");
        rig.eventually(() -> assertThat(one.column("""
                SELECT pid FROM pg_stat_activity
                WHERE datname = current_database() AND query ~ '^SELECT gemel.is_idle' AND state_change < now() - interval '600 ms'""")).hasSize(1));
        one.dialog("b1", "b2", "x");

        assertThat(received.get()).extracting(Message::body).containsExactly("x");
        other.connection().rollback();
        assertThat(other.column("SELECT pg_listening_channels()")).isEmpty();
        assertThat(one.receive("b2")).containsExactly("x");
    }

    @Test
    void aPreparedTransactionCanSendToOneWhoWaits() throws Exception {
        one.services("p1", "p2");
        FutureTask<List<Message>> received = waiting("p2");
        one.run("SET gemel.two_phase = on; BEGIN");
        one.dialog("p1", "p2", "x");
        one.run("PREPARE TRANSACTION 'broker'");
        one.run("COMMIT PREPARED 'broker'");

        assertThat(received.get()).extracting(Message::body).containsExactly("x");
    }

    @Test
    void itNoticesASendFromBeforeItWaitedAndARollback() throws Exception {
        one.services("c1", "c2");
        try (Desk third = new Desk(rig.node("solo"))) {
            third.run("BEGIN; SELECT gemel.send(gemel.begin_dialog('c1', 'c2'), body => 'early')");
            FutureTask<List<Message>> received = waiting("c2");
            third.run("COMMIT");
            assertThat(received.get()).hasSize(1);
            other.connection().rollback();
            other.connection().setAutoCommit(true);

            third.run("BEGIN; SELECT gemel.receive('c2')");
            received = waiting("c2");
            third.run("ROLLBACK");
            assertThat(received.get()).extracting(Message::body).containsExactly("early");
        }
    }

    @Test
    void disablingTheQueueEndsTheWait() {
        one.services("d1");
        FutureTask<List<Message>> received = waiting("d1");
        one.run("SELECT gemel.alter_queue('d1', status => false)");
        assertThatThrownBy(received::get).hasMessageContaining("queue 'd1' is disabled");
    }

    @Test
    void aWaitInsideATransactionLeavesThatOpen() throws Exception {
        one.services("e1", "e2");
        other.connection().setAutoCommit(false);
        other.dialog("e1", "e2", "uncommitted");
        assertThat(Broker.on(other.connection()).receive("e1", 1, Duration.ofMillis(20)))
                .isEmpty();
        other.connection().rollback();
        assertThat(one.receive("e2")).isEmpty();
    }
}
