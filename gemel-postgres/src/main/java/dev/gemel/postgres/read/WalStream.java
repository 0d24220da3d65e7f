package dev.gemel.postgres.read;

import dev.gemel.core.change.Position;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;

/** The replication protocol. Unlike the driver's own stream it shows keepalives, which tell that the server is idle. */
final class WalStream implements AutoCloseable {
    /** The server pings at half of this, so a longer silence means that the connection hangs. */
    private static final Duration SENDER_TIMEOUT = Duration.ofSeconds(16);

    private static final Duration SILENCE = Duration.ofSeconds(20);
    static final String PUBLICATIONS = "gemel,gemel_inserts";
    private static final int DATA_HEADER_BYTES = 25;
    private static final int STATUS_BYTES = 34;

    private final Session session;
    private final CopyDual copy;
    private final ReentrantLock wire = new ReentrantLock();
    private final AtomicLong unacknowledged = new AtomicLong();
    private volatile long sentTo;
    private volatile boolean statusIsDue;

    /** Takes how often in a row the stream has fallen silent: a server may be that slow, so each time it waits longer. */
    WalStream(Connector connector, Map<String, String> decoding, String slot, Position from, int silences) {
        Map<String, String> settings = new HashMap<>(decoding);
        settings.put("wal_sender_timeout", (SENDER_TIMEOUT.toMillis() << silences) + "ms");
        session = connector.openReplication("log reader", settings);
        try {
            copy = session.call(connection -> {
                connection.setNetworkTimeout(Runnable::run, Math.toIntExact(SILENCE.toMillis() << silences));
                return connection
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyDual("START_REPLICATION SLOT " + slot + " LOGICAL " + from
                                + " (proto_version '1', publication_names '" + PUBLICATIONS + "')");
            });
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** The next pgoutput message; null for a keepalive. */
    @Nullable
    ByteBuffer read() {
        wire.lock();
        try {
            byte[] message = copy.readFromCopy(true);
            if (message == null) {
                throw new SQLException("the server ended the replication stream", "08006");
            }
            ByteBuffer buffer = ByteBuffer.wrap(message);
            boolean keepalive = message[0] == 'k';
            if (keepalive) {
                sentTo = buffer.getLong(1);
            }
            if (statusIsDue || (keepalive && buffer.get(17) != 0)) {
                sendStatus();
            }
            return keepalive ? null : buffer.position(DATA_HEADER_BYTES);
        } catch (SQLException e) {
            throw PostgresException.of(session.node(), e);
        } finally {
            wire.unlock();
        }
    }

    /** How far the server had decoded at its last keepalive. */
    long sentTo() {
        return sentTo;
    }

    void acknowledge(Position position) {
        unacknowledged.set(position.value());
        beat();
    }

    /** Sends a status now if the reading thread is busy elsewhere, and else as soon as it wakes. */
    void beat() {
        statusIsDue = true;
        if (wire.tryLock()) {
            try {
                sendStatus();
            } catch (SQLException e) {
                throw PostgresException.of(session.node(), e);
            } finally {
                wire.unlock();
            }
        }
    }

    /**
     * A flush position is sent once, and otherwise left invalid: a server that shuts down waits until a valid one has
     * caught up, but settles for the write position if there is none.
     */
    private void sendStatus() throws SQLException {
        statusIsDue = false;
        ByteBuffer status = ByteBuffer.allocate(STATUS_BYTES)
                .put((byte) 'r')
                .putLong(sentTo)
                .putLong(unacknowledged.getAndSet(0));
        copy.writeToCopy(status.array(), 0, STATUS_BYTES);
        copy.flushCopy();
    }

    @Override
    public void close() {
        session.abort();
    }
}
