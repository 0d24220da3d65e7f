package dev.gemel.postgres.setup;

import dev.gemel.core.change.TableName;
import dev.gemel.core.error.Problem;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import dev.gemel.postgres.schema.Conditions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Tries a row filter under Gemel's search path, which the copy, the stream and verify all use. */
final class FilterFaults {
    private static final Set<String> UNKNOWN_NAME = Set.of("42883", "42704", "42P01");

    private final Session session;
    private final TableName table;
    private final String where;
    private final List<Problem> problems = new ArrayList<>();

    FilterFaults(Session session, TableName table, String where) {
        this.session = session;
        this.table = table;
        this.where = where;
    }

    List<Problem> problems() {
        if (!Conditions.isEnclosed(where)) {
            refuse(
                    "is not one expression",
                    "Write one condition, with its parentheses and quotes closed and no semicolon.");
            return problems;
        }
        session.begin();
        try {
            String model = "pg_temp." + Sql.name(table.name());
            compile(model);
            evaluate(model);
        } catch (PostgresException e) {
            if (e.isTransient()) {
                throw e;
            }
            refuse(e);
        } finally {
            session.rollback();
        }
        return problems;
    }

    /** An index's predicate has the same rules as a filter. The server also notes which columns it uses. */
    private void compile(String model) {
        session.execute("CREATE TEMP TABLE " + model + " (LIKE " + Sql.name(table) + ")");
        session.execute("CREATE INDEX gemel_filter ON " + model + " ((1)) WHERE (" + where + "\n)");
        for (Used column : session.query(
                Sql.resource(FilterFaults.class, "filter-columns.sql"),
                row -> new Used(row.getString(1), row.getBoolean(2), row.getString(3)),
                Sql.name(table))) {
            if (column.generated()) {
                refuse(
                        "uses the generated column " + column.name() + ", which the log does not carry",
                        "Write the column's expression in its place.");
            } else if (!column.operatorsIn().isEmpty()) {
                refuse(
                        "would not compare " + column.name() + " by the operators of its own type",
                        "Write OPERATOR(" + column.operatorsIn() + ".=) for =, and so on; or cast the column to text.");
            }
        }
    }

    /** @param operatorsIn the schema of the operators that the filter passes over; empty if it does not */
    private record Used(String name, boolean generated, String operatorsIn) {}

    /** A function looks up the names in its body only when it runs. Any other failure may be due to the NULLs. */
    private void evaluate(String model) {
        try {
            session.execute("SELECT FROM (SELECT (NULL::" + model + ").*) " + Sql.name(table.name()) + " WHERE ("
                    + where + "\n)");
        } catch (PostgresException e) {
            if (e.isTransient() || UNKNOWN_NAME.contains(e.sqlState())) {
                throw e;
            }
        }
    }

    private void refuse(PostgresException failure) {
        if (failure.sqlState().equals("42P17") || failure.sqlState().equals("0A000")) {
            refuse(
                    "is not immutable: it depends on more than the row",
                    "Use only the row's columns, constants and IMMUTABLE functions: no subquery, no now(), nothing that follows a setting.");
        } else {
            refuse(
                    "does not compile: " + failure.reason().replace("index predicates", "a filter"),
                    failure.sqlState().equals("42883") || failure.sqlState().equals("42704")
                            ? "Give your own functions, types and operators with their schema, also inside a function"
                                    + " that has no SET search_path."
                            : "Write a condition on the table's columns, with no table's name before them.");
        }
    }

    private void refuse(String cause, String remedy) {
        problems.add(new Problem("the filter of " + table + " " + cause, remedy));
    }
}
