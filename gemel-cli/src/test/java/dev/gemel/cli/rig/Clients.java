package dev.gemel.cli.rig;

import dev.gemel.testkit.Database;
import dev.gemel.testkit.Outcome;
import dev.gemel.testkit.Programs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** PostgreSQL's own client programs, set to print values alike on every node. */
public final class Clients {
    private static final String OPTIONS =
            "-c timezone=UTC -c datestyle=ISO,MDY -c intervalstyle=postgres -c extra_float_digits=1"
                    + " -c bytea_output=hex -c client_min_messages=warning -c statement_timeout=120s -c search_path=";

    private Clients() {}

    /** Runs a script statement by statement, and returns what it printed. */
    public static String script(Database database, String schema, String sql) {
        return run("psql", database, schema, sql, "-XAtq", "-v", "ON_ERROR_STOP=1", "-f", "-");
    }

    /** Sends the text as a single query string. */
    public static String oneQuery(Database database, String schema, String sql) {
        return run("psql", database, schema, "", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", sql);
    }

    static String schemaDump(Database database) {
        return run("pg_dump", database, "public", "", "-s", "-N", "gemel", "--no-publications", "--no-subscriptions");
    }

    private static String run(String program, Database database, String schema, String input, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Programs.require(program, database.server().major()).toString(), "-d", database.url()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
        builder.environment().putAll(Map.of("PGOPTIONS", OPTIONS + schema, "PGCLIENTENCODING", "UTF8"));
        return Outcome.of(builder, input).output();
    }
}
