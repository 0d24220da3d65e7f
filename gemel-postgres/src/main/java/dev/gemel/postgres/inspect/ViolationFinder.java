package dev.gemel.postgres.inspect;

import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.Inspector.Violation;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the foreign keys and deferrable unique constraints, whose triggers do not fire for replicated rows. */
final class ViolationFinder {
    private static final Logger LOG = LoggerFactory.getLogger(ViolationFinder.class);
    private static final String CONSTRAINTS = Sql.resource(ViolationFinder.class, "constraints.sql");
    private static final int EXAMPLES = 10;

    private final Session session;

    private record Check(
            Violation.Kind kind, TableName table, String name, List<Long> relids, String columns, String query) {}

    ViolationFinder(Session session) {
        this.session = session;
    }

    List<Violation> find() {
        return session.query(CONSTRAINTS, ViolationFinder::check).stream()
                .flatMap(check -> run(check).stream())
                .toList();
    }

    private static Check check(ResultSet row) throws SQLException {
        return new Check(
                row.getBoolean(1) ? Violation.Kind.ORPHAN : Violation.Kind.DUPLICATE,
                new TableName(row.getString(2), row.getString(3)),
                row.getString(4),
                Session.texts(row, 5).stream().map(Long::valueOf).toList(),
                row.getString(6),
                row.getString(7));
    }

    private Optional<Violation> run(Check check) {
        String query =
                "SELECT ARRAY[(count(*) OVER ())::text, left(value, 200)] FROM (%s) v(value) ORDER BY value LIMIT %d"
                        .formatted(check.query(), EXAMPLES);
        try (Reading reading = new Reading(session)) {
            List<List<String>> found = reading.rows(reading.confined(query, check.relids()));
            return found.stream()
                    .findFirst()
                    .map(first -> new Violation(
                            check.kind(),
                            check.table(),
                            check.name(),
                            Long.parseLong(first.get(0)),
                            found.stream()
                                    .map(row -> "(" + check.columns() + ")=" + row.get(1))
                                    .toList()));
        } catch (PostgresException e) {
            // The owner of one table, as whom this had to run, need not be allowed to read the other.
            if (!e.sqlState().equals("42501")) {
                throw e;
            }
            LOG.warn("constraint {} of {} is not checked: {}", check.name(), check.table(), e.getMessage());
            return Optional.empty();
        }
    }
}
