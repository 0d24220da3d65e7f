package dev.gemel.cli.faults;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Transfers on both twins at once, and the audit that no committed one is lost, doubled or split. */
final class Ledger implements AutoCloseable {
    static final String SUMS = "  conflicts:\n    sum: [public.account.balance]\n";

    private final Twins twins;
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final Set<String> committed = ConcurrentHashMap.newKeySet();
    private final List<String> failures = new CopyOnWriteArrayList<>();
    private final List<Thread> writers;

    /** Takes twins that are not connected yet, and connects them. */
    Ledger(Twins twins) {
        this.twins = twins;
        twins.a().execute("""
                CREATE TABLE account (id int PRIMARY KEY, balance bigint);
                CREATE TABLE entry (id text, amount int);
                INSERT INTO account SELECT generate_series(1, 20), 0""");
        twins.connect();
        writers = List.of(new Thread(() -> write(twins.a(), 1)), new Thread(() -> write(twins.b(), 2)));
        writers.forEach(Thread::start);
    }

    private void write(Database node, int seed) {
        Random random = new Random(seed);
        int count = 0;
        while (!stopped.get()) {
            try (Connection connection = node.connect();
                    Statement statement = connection.createStatement()) {
                while (!stopped.get()) {
                    String id = seed + "-" + count++;
                    statement.execute(
                            "UPDATE account SET balance = balance + %1$d WHERE id = %2$d; INSERT INTO entry VALUES ('%3$s', %1$d); SELECT pg_sleep(0.01)"
                                    .formatted(random.nextInt(100), 1 + random.nextInt(20), id));
                    committed.add(id);
                }
            } catch (SQLException e) {
                if (!e.getSQLState().startsWith("08") && !e.getSQLState().startsWith("57")) {
                    failures.add(e.getMessage());
                }
            } catch (IllegalStateException down) {
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        }
    }

    /** Waits until so many more transfers have been committed. */
    void awaitMore(int transfers) {
        int wanted = committed.size() + transfers;
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> committed.size() >= wanted);
    }

    void audit() {
        close();
        twins.sync(Duration.ofSeconds(90));
        twins.assertIdentical();
        assertThat(failures).as("the application's errors").isEmpty();
        assertThat(Set.copyOf(twins.b().column("SELECT id FROM entry")).containsAll(committed))
                .as("every committed transfer is there")
                .isTrue();
        assertThat(twins.b().value("SELECT count(*) - count(DISTINCT id) FROM entry"))
                .as("doubled")
                .isEqualTo("0");
        assertThat(twins.b().value("SELECT sum(balance) FROM account"))
                .isEqualTo(twins.b().value("SELECT sum(amount) FROM entry"));
    }

    @Override
    public void close() {
        stopped.set(true);
        await().pollDelay(Duration.ZERO).until(() -> writers.stream().noneMatch(Thread::isAlive));
    }
}
