package dev.gemel.postgres.connect;

import dev.gemel.core.error.GemelException;
import java.sql.SQLException;
import java.util.Objects;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** An error of the server or the driver. This is the one place that sorts them into kinds. */
public final class PostgresException extends GemelException {
    private final String sqlState;
    private final String reason;

    private PostgresException(Kind kind, String node, String reason, String sqlState, SQLException cause) {
        super(kind, "node " + node + ": " + reason, remedy(kind, sqlState), cause);
        this.sqlState = sqlState;
        this.reason = reason;
    }

    public static PostgresException of(String node, SQLException error) {
        String state = Objects.requireNonNullElse(error.getSQLState(), "");
        return new PostgresException(kind(state), node, reason(error), state, error);
    }

    public String sqlState() {
        return sqlState;
    }

    /** The server's own words, without the node's name. */
    public String reason() {
        return reason;
    }

    private static Kind kind(String state) {
        return switch (state) {
            case "23505", "23P01" -> Kind.DUPLICATE;
            case "40001", "40P01", "55P03", "55006", "57014" -> Kind.BUSY;
            // A read-only node is a standby or in maintenance; an idle transaction was ended by the server.
            case "25006", "25P03", "25P04", "3D000" -> Kind.UNAVAILABLE;
            default ->
                switch (state.length() < 2 ? "" : state.substring(0, 2)) {
                    case "08", "28", "53", "57", "58" -> Kind.UNAVAILABLE;
                    case "22", "23" -> Kind.BAD_ROW;
                    default -> Kind.REFUSED;
                };
        };
    }

    private static String remedy(Kind kind, String state) {
        if (state.startsWith("28")) {
            return "Check the user and the password, and the server's pg_hba.conf.";
        }
        return switch (state) {
            case "3D000" -> "Create the database, or correct its name in the node's URL.";
            case "42501" -> "Grant Gemel's role that right; `gemel check` lists the rights that it needs.";
            case "25006" -> "Point the node's URL at a server that takes writes.";
            default ->
                switch (kind) {
                    case UNAVAILABLE -> "Check that the server is up, has room, and can be reached at the node's URL.";
                    case BUSY -> "Try again when the transaction that is in the way has ended.";
                    default -> "Mend the cause in the node and try again.";
                };
        };
    }

    /** Leaves out the server's context lines, which repeat whole statements. */
    private static String reason(SQLException error) {
        ServerErrorMessage server = error instanceof PSQLException e ? e.getServerErrorMessage() : null;
        if (server == null) {
            Throwable cause = error.getCause();
            return error.getMessage() + (cause == null ? "" : " (" + cause + ")");
        }
        return server.getMessage() + (server.getDetail() == null ? "" : " (" + server.getDetail() + ")");
    }
}
