package dev.gemel.client;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The broker on an application's connection. Every call joins that connection's transaction, and the application commits.
 * A failure is an {@link SQLException} with one of the documented states.
 */
public final class Broker {
    /** A socket's read cannot be interrupted, so a long wait is made of short ones. They send nothing. */
    private static final long SLICE_MILLIS = 250;

    private static final long FIRST_PAUSE_MILLIS = 2;
    private static final long LONGEST_DOUBT_MILLIS = 100;
    private static final Duration LONGEST_WAIT = Duration.ofDays(36_500);

    private final Connection connection;
    private final Optional<Driver> driver;

    private interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    private Broker(Connection connection) throws SQLException {
        this.connection = connection;
        this.driver = Driver.of(connection);
    }

    /** For one thread at a time, as the connection is. */
    public static Broker on(Connection connection) throws SQLException {
        return new Broker(connection);
    }

    public UUID beginDialog(String fromService, String toService, String contract) throws SQLException {
        return beginDialog(Dialog.between(fromService, toService, contract));
    }

    public UUID beginDialog(Dialog dialog) throws SQLException {
        return handle(
                "SELECT gemel.begin_dialog(?, ?, ?, ?::interval, related_group => ?::uuid, encrypted => ?, instance => ?::uuid)",
                dialog.fromService(),
                dialog.toService(),
                dialog.contract(),
                interval(dialog.lifetime()),
                dialog.group(),
                dialog.encrypted(),
                dialog.instance());
    }

    /** What is sent on this handle goes to each of the services, which cannot answer. */
    public UUID beginBroadcast(String fromService, List<String> toServices, String contract) throws SQLException {
        return handle("SELECT gemel.begin_broadcast(?, ?, ?)", fromService, texts(toServices), contract);
    }

    public void send(UUID handle, String messageType, String body) throws SQLException {
        call("SELECT gemel.send(?, ?, ?)", handle, messageType, body);
    }

    public void send(UUID handle, String messageType, byte[] body) throws SQLException {
        call("SELECT gemel.send_binary(?, ?, ?)", handle, messageType, body);
    }

    /** Much quicker than a call for each. */
    public void send(UUID handle, String messageType, List<String> bodies) throws SQLException {
        call("SELECT gemel.send_batch(?, ?, ?)", handle, messageType, texts(bodies));
    }

    public void beginTimer(UUID handle, Duration timeout) throws SQLException {
        call("SELECT gemel.begin_timer(?, ?::interval)", handle, interval(timeout));
    }

    public void moveConversation(UUID handle, UUID group) throws SQLException {
        call("SELECT gemel.move_conversation(?, ?)", handle, group);
    }

    public void endConversation(UUID handle) throws SQLException {
        call("SELECT gemel.end_conversation(?)", handle);
    }

    public void endConversation(UUID handle, int errorCode, String description) throws SQLException {
        call("SELECT gemel.end_conversation(?, ?, ?)", handle, errorCode, description);
    }

    /** Up to {@code top} messages of one conversation group, which the transaction then holds. Does not wait. */
    public List<Message> receive(String queue, int top) throws SQLException {
        return query("SELECT * FROM gemel.receive(?, ?)", Broker::message, queue, top);
    }

    /**
     * The same, but waits for a message; none after the time-out. Called between transactions, it sleeps until the server
     * wakes it, and swallows the connection's other notifications. The server cannot notify a transaction that is under
     * way, so inside one the server polls.
     */
    public List<Message> receive(String queue, int top, Duration timeout) throws SQLException, InterruptedException {
        Duration patience = timeout.compareTo(LONGEST_WAIT) > 0 ? LONGEST_WAIT : timeout;
        if (driver.isEmpty() || driver.get().isInTransaction()) {
            return query(
                    "SELECT * FROM gemel.receive(?, ?, ?::interval)", Broker::message, queue, top, interval(patience));
        }
        long deadline = System.nanoTime() + patience.toNanos();
        boolean autoCommit = connection.getAutoCommit();
        for (long doubtMillis = 0; ; doubtMillis = Math.min(LONGEST_DOUBT_MILLIS, doubtMillis * 2 + 1)) {
            List<Message> messages = receive(queue, top);
            if (!messages.isEmpty()) {
                return messages;
            }
            // This commits the transaction, which holds nothing but that receive.
            connection.setAutoCommit(true);
            try {
                if (System.nanoTime() - deadline >= 0) {
                    return messages;
                }
                if (doubtMillis == 0) {
                    // On a busy queue the next message is due sooner than listening would pay.
                    Thread.sleep(FIRST_PAUSE_MILLIS);
                } else {
                    await(queue, driver.get(), deadline, doubtMillis);
                }
            } finally {
                if (!connection.isClosed()) {
                    connection.setAutoCommit(autoCommit);
                }
            }
        }
    }

    /** Messages of one dialog. The server polls for them until the time-out. */
    public List<Message> receive(String queue, UUID handle, int top, Duration timeout) throws SQLException {
        return query(
                "SELECT * FROM gemel.receive(?, ?, ?::interval, ?)",
                Broker::message,
                queue,
                top,
                interval(timeout),
                handle);
    }

    /** While others hold the queue's messages, their rollback would wake nobody, so the wait is short. */
    private void await(String queue, Driver waking, long deadline, long doubtMillis)
            throws SQLException, InterruptedException {
        call("SELECT gemel.listen(?)", queue);
        try (Listening listening = () -> call("SELECT gemel.unlisten()")) {
            boolean idle = query("SELECT gemel.is_idle(?)", row -> row.getBoolean(1), queue)
                    .get(0);
            long left;
            do {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                left = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
            } while (!waking.isNotifiedWithin(Math.min(left, idle ? SLICE_MILLIS : doubtMillis))
                    && idle
                    && left > SLICE_MILLIS);
        }
    }

    private interface Listening extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    private static Message message(ResultSet row) throws SQLException {
        return new Message(
                row.getObject(1, UUID.class),
                row.getObject(2, UUID.class),
                row.getLong(3),
                row.getString(4),
                row.getString(5),
                row.getBytes(6),
                row.getString(7),
                row.getString(8),
                row.getInt(9),
                row.getString(10),
                row.getString(11),
                row.getString(12),
                row.getObject(13, OffsetDateTime.class).toInstant());
    }

    private static @Nullable String interval(@Nullable Duration span) {
        return span == null ? null : span.toMillis() + " ms";
    }

    private Object texts(List<String> texts) throws SQLException {
        return connection.createArrayOf("text", texts.toArray(new String[0]));
    }

    private UUID handle(String sql, @Nullable Object... parameters) throws SQLException {
        return query(sql, row -> row.getObject(1, UUID.class), parameters).get(0);
    }

    private void call(String sql, @Nullable Object... parameters) throws SQLException {
        query(sql, row -> true, parameters);
    }

    private <T> List<T> query(String sql, Reader<T> reader, @Nullable Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            List<T> read = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    read.add(reader.read(rows));
                }
            }
            return read;
        }
    }
}
