package dev.gemel.bench;

import dev.gemel.embedded.EmbeddedServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One database of the lab, on a connection that is opened at need and keeps no snapshot. */
final class Db implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final EmbeddedServer server;
    private final String name;
    private @Nullable Connection connection;

    Db(EmbeddedServer server, String name) {
        this.server = server;
        this.name = name;
    }

    String url() {
        return server.url(name);
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + server.port() + "/" + name + "?user=postgres&sslmode=disable");
    }

    /** Runs SQL, and gives the first value of its result, or an empty string. */
    String sql(String sql) {
        try {
            if (connection == null) {
                connection = connect();
            }
            try (Statement statement = connection.createStatement()) {
                return statement.execute(sql) && statement.getResultSet().next()
                        ? Objects.requireNonNullElse(statement.getResultSet().getString(1), "")
                        : "";
            }
        } catch (SQLException e) {
            throw new IllegalStateException(name + ": " + e.getMessage(), e);
        }
    }

    /** Waits until a query gives true, and returns {@link System#nanoTime} then. */
    long await(String condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!sql(condition).equals("t")) {
            if (System.nanoTime() > deadline) {
                throw new IllegalStateException(name + " never came to: " + condition);
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return System.nanoTime();
    }

    String pgbench(String options) {
        return Lab.run(Stream.concat(
                        Stream.of(Lab.client("pgbench")),
                        Stream.concat(Pattern.compile(" ").splitAsStream(options), Stream.of(url())))
                .toArray(String[]::new));
    }

    /** Each table's name, its counts of indexes and rows, and a checksum. */
    String fingerprint() {
        return sql(sql("""
                SELECT 'SELECT concat_ws('' '', ' || string_agg(format(
                    '(SELECT concat_ws('':'', %1$L, %2$s, count(*), sum(hashtextextended(t::text, 0))) FROM %1$I t)', tablename,
                    (SELECT count(*) FROM pg_index WHERE indrelid = quote_ident(tablename)::regclass AND indisvalid)), ', ' ORDER BY tablename) || ')'
                FROM pg_tables WHERE schemaname = 'public'"""));
    }

    @Override
    public void close() {
        try {
            if (connection != null) {
                connection.close();
            }
            connection = null;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
