package dev.gemel.postgres.snapshot;

import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import java.sql.SQLException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;

/** Joins one session's COPY TO to another's COPY FROM, holding no more than a buffer and one row. */
public final class CopyStream {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int ROWS_PER_REPORT = 20_000;

    private CopyStream() {}

    /** Returns how many rows passed, and tells the counter of them in parts as they go. */
    public static long pass(Session source, String from, Session target, String into, LongConsumer counter) {
        CopyIn in = target.call(c -> c.unwrap(PGConnection.class).getCopyAPI().copyIn(into));
        CopyOut out = source.call(c -> c.unwrap(PGConnection.class).getCopyAPI().copyOut(from));
        byte[] buffer = new byte[BUFFER_BYTES];
        long reported = 0;
        int unreported = 0;
        int filled = 0;
        for (byte[] row = read(source, out); row != null; row = read(source, out)) {
            if (row.length > BUFFER_BYTES - filled) {
                write(target, in, buffer, filled);
                filled = 0;
            }
            if (row.length > BUFFER_BYTES) {
                write(target, in, row, row.length);
            } else {
                System.arraycopy(row, 0, buffer, filled, row.length);
                filled += row.length;
            }
            // One behind, because the binary format ends with a message that is no row.
            if (++unreported > ROWS_PER_REPORT) {
                counter.accept(ROWS_PER_REPORT);
                reported += ROWS_PER_REPORT;
                unreported -= ROWS_PER_REPORT;
            }
        }
        write(target, in, buffer, filled);
        long rows = target.call(c -> in.endCopy());
        counter.accept(rows - reported);
        return rows;
    }

    private static byte @Nullable [] read(Session source, CopyOut out) {
        try {
            return out.readFromCopy();
        } catch (SQLException e) {
            throw PostgresException.of(source.node(), e);
        }
    }

    private static void write(Session target, CopyIn in, byte[] bytes, int length) {
        try {
            in.writeToCopy(bytes, 0, length);
        } catch (SQLException e) {
            throw PostgresException.of(target.node(), e);
        }
    }
}
