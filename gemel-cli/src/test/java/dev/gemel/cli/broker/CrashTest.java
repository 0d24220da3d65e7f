package dev.gemel.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import dev.gemel.testkit.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** 100,000 messages on 100 dialogs, with four readers, while Gemel and both servers are killed. */
class CrashTest {
    /** Each reader numbers what it takes, while it holds the group. */
    private static final String READ = """
            INSERT INTO got (dialog, number) SELECT split_part(body, ' ', 1)::int, split_part(body, ' ', 2)::int
            FROM gemel.receive('to', 70, '50 ms')""";

    @Test
    void eachArrivesOnceAndInOrder() throws InterruptedException {
        AtomicBoolean done = new AtomicBoolean();
        List<Thread> readers = new ArrayList<>();
        try (Publications rig = Publications.with("east", "west")
                .ownServer("east")
                .ownServer("west")
                .childJvm()
                .config("twins: {nodes: [east, west], exclude: [public.got]}")
                .create()) {
            Database east = rig.node("east");
            Database west = rig.node("west");
            rig.sync();
            west.execute("""
                    CREATE TABLE got (turn bigserial, dialog int, number int);
                    SELECT gemel.create_queue('to'), gemel.create_service('to', 'to', '{DEFAULT}')""");
            east.execute("""
                    SELECT gemel.create_queue('from'), gemel.create_service('from', 'from'), gemel.create_route('to', 'to', 'west');
                    CREATE TABLE dialog (id int PRIMARY KEY, handle uuid);
                    INSERT INTO dialog SELECT id, gemel.begin_dialog('from', 'to') FROM generate_series(1, 100) id""");
            for (int i = 0; i < 4; i++) {
                readers.add(new Thread(() -> read(west, done)));
                readers.get(i).start();
            }

            for (int round = 0; round < 20; round++) {
                east.execute("""
                        SELECT gemel.send_batch(handle, 'DEFAULT', ARRAY(SELECT id || ' ' || n FROM generate_series(%d, %d) n))
                        FROM dialog""".formatted(round * 50 + 1, round * 50 + 50));
                if (round % 5 == 4 && round < 19) {
                    awaitReceived(rig, (round - 3) * 5000L);
                }
                if (round == 4) {
                    rig.restart();
                } else if (round == 9 || round == 14) {
                    (round == 9 ? west : east).server().crash();
                    (round == 9 ? west : east).server().restart();
                }
            }
            rig.sync();
            awaitReceived(rig, 100_000);

            assertThat(west.value("""
                    SELECT (count(*), count(*) FILTER (WHERE number = place), count(DISTINCT dialog))
                    FROM (SELECT *, row_number() OVER (PARTITION BY dialog ORDER BY turn) AS place FROM got) g""")).isEqualTo("(100000,100000,100)");
            assertThat(west.column("TABLE gemel.messages")).isEmpty();
            assertThat(east.column("TABLE gemel.transmission_queue")).isEmpty();
        } finally {
            done.set(true);
            for (Thread reader : readers) {
                reader.join();
            }
        }
    }

    private static void awaitReceived(Publications rig, long count) {
        rig.eventually(() -> assertThat(Long.parseLong(rig.node("west").value("SELECT count(*) FROM got")))
                .isGreaterThanOrEqualTo(count));
    }

    private static void read(Database node, AtomicBoolean done) {
        while (!done.get()) {
            try (Desk reader = new Desk(node)) {
                while (!done.get()) {
                    reader.run(READ);
                }
            } catch (IllegalStateException down) {
                LockSupport.parkNanos(50_000_000);
            }
        }
    }
}
