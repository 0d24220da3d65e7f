package dev.gemel.bench;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** The time from a commit's return on the source to its notification from the target, at a steady rate. */
final class Latency {
    private static final int PER_SECOND = 500;
    private static final int WARM_UP = 9 * PER_SECOND;
    private static final int COUNT = WARM_UP + 6 * PER_SECOND;
    /** One client cannot keep the rate if a flush takes longer than its share. */
    private static final int WRITERS = 4;

    private static final String SCHEMA = """
            CREATE TABLE item (id int PRIMARY KEY);
            CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_notify(''arrived'', NEW.id::text); RETURN NULL; END';
            CREATE TRIGGER tell AFTER INSERT ON item FOR EACH ROW EXECUTE FUNCTION tell();
            ALTER TABLE item ENABLE REPLICA TRIGGER tell""";

    private Latency() {}

    static Samples measure(int runs) {
        Samples samples = new Samples();
        try (Lab lab = new Lab();
                Gemel gemel = new Gemel(lab, false)) {
            Native builtIn = new Native(lab, false);
            lab.source.sql(SCHEMA);
            builtIn.target().sql(SCHEMA);
            gemel.link();
            builtIn.link();
            lab.save();
            for (int run = 0; run < runs; run++) {
                for (Contender contender : List.of(gemel, builtIn)) {
                    lab.restore(false);
                    contender.start();
                    lab.source.await("SELECT bool_or(active) FROM pg_replication_slots");
                    List<Double> millis = millis(lab.source, contender.target());
                    samples.add(contender, "median", Samples.percentile(millis, 50));
                    samples.add(contender, "99th", Samples.percentile(millis, 99));
                    contender.stop();
                    contender.check(lab.source);
                }
            }
        }
        return samples;
    }

    private static List<Double> millis(Db source, Db target) {
        long[] committed = new long[COUNT];
        long[] arrived = new long[COUNT];
        ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
        try (Connection listener = target.connect();
                Statement statement = listener.createStatement()) {
            statement.execute("LISTEN arrived");
            long start = System.nanoTime();
            List<CompletableFuture<Void>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(
                            first -> CompletableFuture.runAsync(() -> write(source, first, start, committed), threads))
                    .toList();
            for (int heard = 0; heard < COUNT; ) {
                PGNotification[] news = listener.unwrap(PGConnection.class).getNotifications(60_000);
                long now = System.nanoTime();
                if (news.length == 0) {
                    throw new IllegalStateException("nothing arrives at " + target.url());
                }
                for (PGNotification each : news) {
                    arrived[Integer.parseInt(each.getParameter())] = now;
                }
                heard += news.length;
            }
            writers.forEach(CompletableFuture::join);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        } finally {
            threads.shutdownNow();
        }

        return IntStream.range(WARM_UP, COUNT)
                .mapToObj(id -> Lab.seconds(committed[id], arrived[id]) * 1000)
                .toList();
    }

    private static void write(Db source, int first, long startNanos, long[] committed) {
        try (Connection connection = source.connect();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO item VALUES (?)")) {
            for (int id = first; id < COUNT; id += WRITERS) {
                LockSupport.parkNanos(startNanos + id * TimeUnit.SECONDS.toNanos(1) / PER_SECOND - System.nanoTime());
                insert.setInt(1, id);
                insert.execute();
                committed[id] = System.nanoTime();
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
