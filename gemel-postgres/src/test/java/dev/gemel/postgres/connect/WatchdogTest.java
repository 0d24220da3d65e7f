package dev.gemel.postgres.connect;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.GemelException.Kind;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import dev.gemel.testkit.TcpProxy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.postgresql.PGConnection;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WatchdogTest {
    private final Database database = PostgresServer.shared(18).newDatabase();
    private final TcpProxy proxy = TcpProxy.to(database.server().port());
    private final Connector connector = connector("");

    private Connector connector(String parameters) {
        return new PostgresConnector(
                new Parameters("a", proxy.url(database) + parameters, Map.of()), Duration.ofMillis(300));
    }

    @AfterEach
    void cleanUp() {
        proxy.close();
        database.close();
    }

    private static void assertUnavailable(ThrowingCallable call, String words) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        GemelException.class, e -> assertThat(e.kind()).isEqualTo(Kind.UNAVAILABLE));
    }

    private String advisoryLocks() {
        return database.value(
                "SELECT count(*) FROM pg_locks l JOIN pg_database d ON d.oid = l.database WHERE locktype = 'advisory' AND datname = current_database()");
    }

    @Test
    void longWorkLockWaitsAndListeningAreLeftAlone() {
        try (Session holder = connector.open("test");
                Session waiter = connector.open("test")) {
            holder.execute("SELECT pg_advisory_lock(1)");
            CompletableFuture<Void> waiting =
                    CompletableFuture.runAsync(() -> waiter.execute("SELECT pg_advisory_lock(1)"));
            holder.call(c -> c.unwrap(PGConnection.class).getNotifications(700));
            holder.execute("SELECT pg_sleep(1); SELECT pg_advisory_unlock(1)");
            assertThat(waiting).succeedsWithin(Duration.ofSeconds(10));
        }
    }

    @Test
    void aHungReadIsCutAndItsBackendEnded() {
        try (Session session = connector.open("test")) {
            session.begin();
            Locks.take(session, "agent");
            proxy.hang();
            assertUnavailable(session::commit, "went silent");
            await().untilAsserted(() -> assertThat(advisoryLocks()).isEqualTo("0"));
        }
    }

    @Test
    void aLoginThatSwitchesToAGroupRoleIsWatchedAlike() {
        database.execute(
                "CREATE ROLE watched_group; CREATE ROLE watched LOGIN IN ROLE watched_group; ALTER ROLE watched SET role = watched_group");
        try (Session session = connector("?user=watched").open("test")) {
            session.execute("SELECT pg_advisory_lock(1), pg_sleep(0.8)");
            proxy.hang();
            assertUnavailable(() -> session.execute("SELECT 1"), "went silent");
            await().untilAsserted(() -> assertThat(advisoryLocks()).isEqualTo("0"));
        }
    }

    @Test
    void aHungWriteIsCut() {
        try (Session session = connector.open("test")) {
            proxy.hang();
            assertUnavailable(() -> session.update("SELECT ?", "x".repeat(40_000_000)), "went silent");
        }
    }

    @Test
    void whenTheProbeFailsTooTheNextConnectionEndsTheBackend() {
        try (Session session = connector.open("test")) {
            Locks.take(session, "agent");
            proxy.hang();
            proxy.refuseNew();
            assertUnavailable(() -> session.execute("SELECT 1"), "went silent");
        }
        assertThat(advisoryLocks()).isEqualTo("1");
        proxy.heal();
        try (Session next = connector.open("test")) {
            assertThat(Locks.isHeld(next, "agent")).isFalse();
        }
    }

    @Test
    void aLostReplicationSessionGivesUpItsSlot() {
        database.execute("SELECT pg_create_logical_replication_slot('held', 'pgoutput')");
        Session lost = connector.openReplication("test", Map.of());
        lost.call(c -> c.unwrap(PGConnection.class)
                .getCopyAPI()
                .copyDual("START_REPLICATION SLOT held LOGICAL 0/0 (proto_version '1', publication_names 'none')"));
        proxy.hang();
        lost.abort();
        String active = "SELECT active::text FROM pg_replication_slots WHERE slot_name = 'held'";
        assertThat(database.value(active)).isEqualTo("true");
        connector.openReplication("test", Map.of()).close();
        assertThat(database.value(active)).isEqualTo("false");
    }

    @Test
    void aServerThatNeverAnswersTimesOut() {
        proxy.hangNew();
        assertUnavailable(() -> connector("?connect_timeout=1").open("test"), "timed out");
    }
}
