package dev.gemel.bench;

import dev.gemel.client.Broker;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Messages a second, from the first send to the last receive, with each call in a transaction of its own. */
final class Messaging {
    static final int BATCH = 100;

    private static final int CLIENTS = 2;
    private static final int DIALOGS_EACH = 50;
    private static final String BODY = "x".repeat(100);

    private interface Sender {
        void send(int turn, List<String> bodies) throws SQLException;
    }

    private interface Receiver {
        int receive(int most) throws SQLException, InterruptedException;
    }

    private interface Opening<T> {
        T on(Connection connection) throws SQLException;
    }

    private record Way(String name, Db from, Opening<Sender> senders, Db to, Opening<Receiver> receivers) {}

    private Messaging() {}

    /** Gives the samples "WAY 1" and "WAY 100". The target subscribes to the source, so only one direction has a subscription. */
    static Samples measure(int runs) {
        Samples samples = new Samples();
        try (Lab lab = new Lab();
                Gemel gemel = new Gemel(lab, false)) {
            gemel.start();
            gemel.command("wait");
            Db plain = lab.create(lab.sourceServer, "plain");
            // Like the broker, it should not keep a plan that was made while it was empty.
            plain.sql(
                    "CREATE TABLE queue (id bigserial PRIMARY KEY, body text); ALTER DATABASE plain SET enable_seqscan = off");
            lab.source.sql(service("source") + service("local") + "SELECT gemel.create_route('r', 'target', 'target')");
            gemel.target().sql(service("target") + "SELECT gemel.create_route('r', 'source', 'source')");
            List<Way> ways = List.of(
                    new Way("plain", plain, Messaging::plainSender, plain, Messaging::plainReceiver),
                    broker("local", lab.source, "source", lab.source, "local"),
                    broker("riding", lab.source, "source", gemel.target(), "target"),
                    broker("carried", gemel.target(), "target", lab.source, "source"));
            for (int run = 0; run < runs; run++) {
                for (Way way : ways) {
                    samples.add(way.name() + " 1", rate(way, 1, 4_000));
                    samples.add(way.name() + " " + BATCH, rate(way, BATCH, 100_000));
                    gemel.command("wait");
                }
            }
        }
        return samples;
    }

    private static String service(String name) {
        return "SELECT gemel.create_queue('%1$s'), gemel.create_service('%1$s', '%1$s', '{DEFAULT}');".formatted(name);
    }

    private static Way broker(String name, Db from, String initiator, Db to, String target) {
        Opening<Sender> senders = connection -> {
            Broker broker = Broker.on(connection);
            List<UUID> dialogs = new ArrayList<>();
            while (dialogs.size() < DIALOGS_EACH) {
                dialogs.add(broker.beginDialog(initiator, target, "DEFAULT"));
            }
            return (turn, bodies) -> {
                if (bodies.size() == 1) {
                    broker.send(dialogs.get(turn % DIALOGS_EACH), "DEFAULT", bodies.get(0));
                } else {
                    broker.send(dialogs.get(turn % DIALOGS_EACH), "DEFAULT", bodies);
                }
            };
        };
        return new Way(name, from, senders, to, connection -> {
            Broker broker = Broker.on(connection);
            return most -> broker.receive(target, most, Duration.ofMillis(100)).size();
        });
    }

    private static Sender plainSender(Connection connection) throws SQLException {
        PreparedStatement one = connection.prepareStatement("INSERT INTO queue (body) VALUES (?)");
        PreparedStatement many = connection.prepareStatement("INSERT INTO queue (body) SELECT unnest(?)");
        return (turn, bodies) -> {
            PreparedStatement insert = bodies.size() == 1 ? one : many;
            insert.setObject(1, bodies.size() == 1 ? bodies.get(0) : bodies.toArray(new String[0]));
            insert.execute();
        };
    }

    private static Receiver plainReceiver(Connection connection) throws SQLException {
        PreparedStatement delete = connection.prepareStatement(
                "DELETE FROM queue WHERE id = ANY (ARRAY(SELECT id FROM queue ORDER BY id LIMIT ? FOR UPDATE SKIP LOCKED)) RETURNING body");
        return most -> {
            delete.setInt(1, most);
            List<String> bodies = new ArrayList<>();
            try (ResultSet rows = delete.executeQuery()) {
                while (rows.next()) {
                    bodies.add(rows.getString(1));
                }
            }
            if (bodies.isEmpty()) {
                Thread.sleep(2);
            }
            return bodies.size();
        };
    }

    private static double rate(Way way, int batch, int messages) {
        way.from().sql("VACUUM");
        way.to().sql("VACUUM");
        List<String> bodies = Collections.nCopies(batch, BODY);
        AtomicInteger received = new AtomicInteger();
        CompletableFuture<Long> finished = new CompletableFuture<>();
        List<Connection> connections = new ArrayList<>();
        List<Callable<Boolean>> clients = new ArrayList<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (int i = 0; i < CLIENTS; i++) {
                connections.addAll(List.of(way.from().connect(), way.to().connect()));
                Sender sender = way.senders().on(connections.get(2 * i));
                Receiver receiver = way.receivers().on(connections.get(2 * i + 1));
                clients.add(() -> {
                    for (int turn = 0; turn < messages / batch / CLIENTS; turn++) {
                        sender.send(turn, bodies);
                    }
                    return true;
                });
                clients.add(() -> {
                    while (received.get() < messages) {
                        received.addAndGet(receiver.receive(batch));
                    }
                    return finished.complete(System.nanoTime());
                });
            }
            long started = System.nanoTime();
            for (Future<Boolean> client : threads.invokeAll(clients, 1, TimeUnit.MINUTES)) {
                client.get();
            }
            for (Connection connection : connections) {
                connection.close();
            }
            if (received.get() != messages) {
                throw new IllegalStateException(way.name() + " received " + received + " of " + messages);
            }
            return messages / Lab.seconds(started, finished.get());
        } catch (SQLException | InterruptedException | ExecutionException e) {
            throw new IllegalStateException(way.name() + " failed", e);
        } finally {
            threads.shutdownNow();
        }
    }
}
