package dev.gemel.cli.jobs;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.cli.config.ConfigurationReader;
import dev.gemel.cli.rig.Twins;
import dev.gemel.core.agent.Agent;
import dev.gemel.core.agent.Crew;
import dev.gemel.core.agent.Shift;
import dev.gemel.core.control.Status;
import dev.gemel.core.engine.Node;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.jobs.JobName;
import dev.gemel.core.jobs.Jobs;
import dev.gemel.core.jobs.Policy;
import dev.gemel.core.store.AlertLog;
import dev.gemel.core.store.History;
import dev.gemel.core.store.History.Event;
import dev.gemel.core.store.Store;
import dev.gemel.core.topology.Topology;
import dev.gemel.postgres.PostgresEngine;
import dev.gemel.store.sqlite.SqliteStore;
import dev.gemel.testkit.TestClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Agents that hang or fail on cue, under the real supervisors and on real nodes. */
class CheckupTest {
    private static final Duration SILENCE = Duration.ofMinutes(11);
    private static Twins twins;
    private static Topology topology;

    private final TestClock clock = new TestClock();
    private final CountDownLatch never = new CountDownLatch(1);

    @TempDir
    Path folder;

    private record Scripted(String name, Node home, Consumer<Shift> script) implements Agent {
        @Override
        public void run(Shift shift) {
            script.accept(shift);
        }
    }

    @BeforeAll
    static void install() {
        twins = Twins.create();
        twins.connect().kill();
        topology = new ConfigurationReader(List.of(new PostgresEngine()), Map.of())
                .read(twins.folder().resolve("gemel.yaml"))
                .topology();
    }

    @AfterAll
    static void drop() {
        twins.close();
    }

    private static Agent agent(String name, Consumer<Shift> script) {
        return new Scripted(name, topology.node("a"), script);
    }

    private void hang(CountDownLatch arrived) {
        arrived.countDown();
        try {
            never.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private String checkAfterSilence(Jobs jobs) throws InterruptedException {
        jobs.run(JobName.MONITOR_REFRESH);
        clock.skip(SILENCE);
        return jobs.run(JobName.AGENT_CHECKUP).message();
    }

    @Test
    void onlyAnAgentWithNoSignOfLifeIsRestarted() throws Exception {
        Store store = new SqliteStore(folder, clock);
        CountDownLatch hanging = new CountDownLatch(2);
        CompletableFuture<Void> recover = new CompletableFuture<>();
        AtomicInteger runs = new AtomicInteger();
        List<Agent> agents = List.of(
                agent("stuck", shift -> {
                    if (runs.incrementAndGet() == 1) {
                        shift.working();
                        hang(hanging);
                        return;
                    }
                    recover.join();
                    do {
                        shift.working();
                    } while (shift.rest(Duration.ofMillis(50)));
                }),
                agent("copying", shift -> shift.atLength(() -> hang(hanging))),
                agent("streaming", shift -> {
                    while (!shift.isOver()) {
                        java.util.concurrent.locks.LockSupport.parkNanos(100_000);
                    }
                }));
        try (Crew crew = new Crew(agents, topology, store.journal(), clock);
                Jobs jobs = new Jobs(topology, store, Policy.DEFAULT, clock, null, null);
                Connection busy = twins.a().connect();
                Statement statement = busy.createStatement()) {
            crew.start();
            jobs.lookAfter(crew);
            hanging.await();

            statement.execute("SET application_name = 'gemel apply'");
            Thread sleeper = new Thread(() -> assertThatThrownBy(() -> statement.execute("SELECT pg_sleep(600)"))
                    .isInstanceOf(SQLException.class));
            sleeper.start();
            await().atMost(Alerts.PATIENCE)
                    .until(() -> twins.a()
                            .value(
                                    "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database() AND query_start < now() - interval '1 s'")
                            .equals("1"));
            assertThat(checkAfterSilence(jobs)).contains("to a long statement");
            statement.cancel();
            sleeper.join();

            assertThat(checkAfterSilence(jobs)).isEqualTo("restarted stuck on a; checked 3 agents");
            await().atMost(Alerts.PATIENCE).until(() -> runs.get() == 2);
            assertThat(twins.a().value("SELECT problem FROM gemel.agent WHERE name = 'stuck'"))
                    .contains("no heartbeat for 10m");
            jobs.run(JobName.ALERT_CHECK);
            assertThat(store.journal().alerts().firing())
                    .extracting(kept -> kept.alert().key())
                    .containsExactly("suspect stuck on a");

            recover.complete(null);
            await().atMost(Alerts.PATIENCE)
                    .untilAsserted(() -> assertThat(store.journal().history().newest("stuck", 9))
                            .extracting(History.Entry::event)
                            .containsExactly(Event.RECOVERY, Event.SUSPECT, Event.START));
            jobs.run(JobName.ALERT_CHECK);
            assertThat(store.journal().alerts().firing()).isEmpty();
            never.countDown();
        }
    }

    @Test
    void aStoreThatTakesNothingStopsNeitherReportsNorAlerts() throws Exception {
        Path obstacle = Files.createFile(folder.resolve("store"));
        Store store = new SqliteStore(obstacle, clock);
        List<AlertLog.Notice> notices = new CopyOnWriteArrayList<>();
        Agent failing = agent("failing", shift -> {
            throw new GemelException(
                    GemelException.Kind.REFUSED, "postgresql://me:hunter2@127.0.0.1/db refuses", "Mend it.");
        });
        try (Crew crew = new Crew(List.of(failing), topology, store.journal(), clock);
                Jobs jobs = new Jobs(topology, store, Policy.DEFAULT, clock, null, notices::add)) {
            crew.start();
            jobs.lookAfter(crew);
            jobs.start();
            await().atMost(Alerts.PATIENCE)
                    .until(() -> notices.stream()
                            .anyMatch(notice -> notice.kept().alert().key().equals("blocked failing on a")));
            assertThat(jobs.status())
                    .satisfies(status -> assertThat(status.healthy()).isFalse());

            Files.delete(obstacle);
            await().atMost(Alerts.PATIENCE)
                    .untilAsserted(() -> assertThat(store.journal().history().newest("failing", 1))
                            .extracting(History.Entry::message)
                            .containsExactly("postgresql://me:***@127.0.0.1/db refuses"));
        } finally {
            twins.a().execute("DELETE FROM gemel.agent WHERE name = 'failing'");
        }
    }

    @Test
    void viewersShareTheLastRefresh() throws InterruptedException {
        try (Jobs jobs = new Jobs(topology, new SqliteStore(folder), Policy.DEFAULT, clock, null, null)) {
            jobs.run(JobName.MONITOR_REFRESH);
            Status first = jobs.status();
            clock.skip(SILENCE);
            assertThat(jobs.status()).isSameAs(first);

            jobs.start();
            await().atMost(Alerts.PATIENCE)
                    .untilAsserted(() -> assertThat(jobs.status()).isNotSameAs(first));
        }
    }
}
