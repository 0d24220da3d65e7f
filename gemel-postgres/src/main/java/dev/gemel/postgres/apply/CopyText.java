package dev.gemel.postgres.apply;

import dev.gemel.core.change.Row;
import dev.gemel.postgres.connect.Session;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Sends rows in COPY's text format. */
final class CopyText {
    private static final int BUFFER_BYTES = 1 << 16;

    private final CopyIn copy;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int size;

    private CopyText(CopyIn copy) {
        this.copy = copy;
    }

    static void send(Session session, String statement, List<Row> rows) {
        session.call(connection -> {
            CopyText out = new CopyText(
                    connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement));
            for (Row row : rows) {
                out.row(row);
            }
            out.flush();
            return out.copy.endCopy();
        });
    }

    private void row(Row row) throws SQLException {
        for (int i = 0; i < row.size(); i++) {
            byte[] value = row.value(i);
            if (value == null) {
                escape('N');
            } else {
                value(value);
            }
            put(i + 1 < row.size() ? '\t' : '\n');
        }
    }

    private void value(byte[] value) throws SQLException {
        if (value.length <= buffer.length - size && isPlain(value)) {
            System.arraycopy(value, 0, buffer, size, value.length);
            size += value.length;
            return;
        }
        for (byte next : value) {
            switch (next) {
                case '\\' -> escape('\\');
                case '\t' -> escape('t');
                case '\n' -> escape('n');
                case '\r' -> escape('r');
                default -> put(next);
            }
        }
    }

    private static boolean isPlain(byte[] value) {
        for (byte next : value) {
            if (next == '\\' || (next & 0xff) <= '\r') {
                return false;
            }
        }
        return true;
    }

    private void escape(char letter) throws SQLException {
        put('\\');
        put(letter);
    }

    private void put(int next) throws SQLException {
        if (size == buffer.length) {
            flush();
        }
        buffer[size++] = (byte) next;
    }

    private void flush() throws SQLException {
        copy.writeToCopy(buffer, 0, size);
        size = 0;
    }
}
