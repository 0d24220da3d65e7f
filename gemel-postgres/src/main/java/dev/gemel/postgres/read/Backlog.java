package dev.gemel.postgres.read;

import dev.gemel.core.change.Position;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a slot holds when the log reader starts, read through SQL. The walsender sends each message by itself, which
 * costs several times as much as decoding it; COPY sends them by the bufferful. The server first writes them to a
 * temporary file, so this takes only so much of the log and leaves the rest to the stream.
 */
final class Backlog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);
    private static final long LEAST_BYTES = 4L << 20;
    private static final long MOST_BYTES = 512L << 20;
    private static final int FILE_HEADER_BYTES = 19;

    private final Session session;
    private final String statement;
    private @Nullable CopyOut copy;

    private Backlog(Session session, String statement) {
        this.session = session;
        this.statement = statement;
    }

    /** Empty if there is too little between the two positions to be worth it. */
    static Optional<Backlog> open(
            Connector connector, Map<String, String> settings, String slot, Position from, Position end) {
        if (end.value() - from.value() < LEAST_BYTES) {
            return Optional.empty();
        }
        Session session = connector.open("log reader", settings);
        try {
            // The function starts at the slot's own position, which an acknowledgement may not have reached.
            session.update(
                    "SELECT pg_replication_slot_advance(slot_name, ?::pg_lsn) FROM pg_replication_slots WHERE slot_name = ? AND confirmed_flush_lsn < ?::pg_lsn",
                    from.toString(),
                    slot,
                    from.toString());
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
        return Optional.of(new Backlog(
                session,
                "COPY (SELECT data FROM pg_logical_slot_peek_binary_changes(" + Sql.literal(slot) + ", '"
                        + end.min(new Position(from.value() + MOST_BYTES))
                        + "', NULL, 'proto_version', '1', 'publication_names', '" + WalStream.PUBLICATIONS
                        + "')) TO STDOUT (FORMAT binary)"));
    }

    /** The next pgoutput message; null at the end. */
    @Nullable
    ByteBuffer read() {
        CopyOut started = copy;
        if (started != null) {
            return message(session.call(_connection -> started.readFromCopy()), 0);
        }
        try {
            return message(
                    session.call(connection -> {
                        copy = connection
                                .unwrap(PGConnection.class)
                                .getCopyAPI()
                                .copyOut(statement);
                        return copy.readFromCopy();
                    }),
                    FILE_HEADER_BYTES);
        } catch (PostgresException failure) {
            // A limit on temporary files, for one. The stream needs none, and meets any other trouble again.
            LOG.debug("{}: the backlog is streamed instead", session.node(), failure);
            return null;
        }
    }

    /** A row has a count of fields, which is -1 after the last, and the length of its one field. */
    private static @Nullable ByteBuffer message(byte[] row, int offset) {
        ByteBuffer buffer = ByteBuffer.wrap(row);
        return buffer.getShort(offset) < 0 ? null : buffer.position(offset + Short.BYTES + Integer.BYTES);
    }

    @Override
    public void close() {
        session.abort();
    }
}
