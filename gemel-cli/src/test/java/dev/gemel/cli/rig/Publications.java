package dev.gemel.cli.rig;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.testkit.Database;
import dev.gemel.testkit.Outcome;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Any nodes with any gemel.yaml, driven as a user would.
 *
 * <pre>{@code
 * try (Publications rig = Publications.with("shop", "reports").config("""
 *         publications: {sales: {publisher: shop, articles: [public.t]}}
 *         subscriptions: {reporting: {publication: sales, subscriber: reports}}
 *         """).create()) {
 *     rig.node("shop").execute("CREATE TABLE t (id int PRIMARY KEY)");
 *     rig.sync();
 *     rig.assertSame("shop", "reports", "TABLE t");
 * }
 * }</pre>
 */
public final class Publications extends Rig {
    private static final List<String> PRINTING = List.of(
            "timezone = UTC",
            "datestyle = ISO",
            "intervalstyle = postgres",
            "extra_float_digits = 1",
            "bytea_output = hex");

    private final Map<String, Database> nodes = new LinkedHashMap<>();

    /** What a test wants other than databases of the shared PostgreSQL 18, with Gemel in this JVM. */
    public static final class Plan {
        private final List<String> names;
        private final Map<String, Integer> majors = new HashMap<>();
        private final Map<String, String[]> ownServers = new HashMap<>();
        private List<String> javaOptions;
        private String config = "";
        private boolean proxied;

        private Plan(List<String> names) {
            this.names = names;
        }

        public Plan major(String node, int major) {
            majors.put(node, major);
            return this;
        }

        /** Gives the node a server of its own, which the test may stop, with these lines in postgresql.conf. */
        public Plan ownServer(String node, String... settings) {
            ownServers.put(node, settings);
            return this;
        }

        /** Starts {@code run} in a JVM of its own, so that {@code kill} and {@code stop} are real signals. */
        public Plan childJvm(String... options) {
            javaOptions = List.of(options);
            return this;
        }

        /** The file's keys beside {@code nodes} and {@code monitor}. It starts on the file's first line. */
        public Plan config(String yaml) {
            config = yaml;
            return this;
        }

        /** Puts a proxy between Gemel and each node; the test's own SQL goes around it. */
        public Plan proxied() {
            proxied = true;
            return this;
        }

        public Publications create() {
            Publications rig = new Publications(this);
            rig.orClose(() -> rig.build(this));
            return rig;
        }

        private int majorOf(String node) {
            return majors.getOrDefault(node, 18);
        }
    }

    private Publications(Plan plan) {
        super(plan.javaOptions, plan.proxied);
    }

    public static Plan with(String... nodes) {
        return new Plan(List.of(nodes));
    }

    private void build(Plan plan) {
        prepare(plan.names.stream().mapToInt(plan::majorOf).max().orElseThrow());
        plan.names.forEach(name -> nodes.put(name, newNode(plan.majorOf(name), plan.ownServers.get(name))));
        configure(plan.config);
    }

    public Database node(String name) {
        return requireNonNull(nodes.get(name), name);
    }

    /** Rewrites gemel.yaml; a running Gemel needs a {@link #restart} to notice. */
    public void configure(String yaml) {
        configure("gemel.yaml", yaml, Map.of());
    }

    /** Writes a configuration file in which some nodes have other URLs. */
    public void configure(String file, String yaml, Map<String, String> urls) {
        StringBuilder text = new StringBuilder(yaml).append("\nnodes:\n");
        nodes.forEach((name, node) -> text.append("  " + name + ": " + urls.getOrDefault(name, url(node)) + "\n"));
        write(file, text + "monitor:\n  listen: 127.0.0.1:" + monitorPort() + "\n");
    }

    /** Runs a command that must succeed, and returns what it printed. */
    public String succeed(String... arguments) {
        Outcome outcome = gemel(arguments);
        assertThat(outcome.exitCode())
                .withFailMessage(() -> outcome.out() + outcome.err() + logTail())
                .isZero();
        return outcome.out();
    }

    public void restart() {
        kill();
        start();
    }

    /** Starts Gemel if need be, and returns once {@code gemel wait} is content. */
    public void sync() {
        start();
        awaitWait();
    }

    /** The same, but gives up as soon as a subscription has blocked. */
    public void syncUnblocked() {
        start();
        patiently(PATIENCE).until(() -> {
            assertThat(log()).withFailMessage(this::logTail).doesNotContain(" is blocked: ");
            return gemel("wait", "--timeout", "3s").exitCode() == 0;
        });
    }

    /** The query's rows as text, sorted, and printed alike on every node. */
    public List<String> rows(String node, String query) {
        try (Connection connection = node(node).connect();
                Statement statement = connection.createStatement()) {
            statement.execute("SET " + String.join("; SET ", PRINTING));
            List<String> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery("SELECT ROW(q.*)::text FROM (" + query + ") q")) {
                while (result.next()) {
                    rows.add(result.getString(1));
                }
            }
            Collections.sort(rows);
            return rows;
        } catch (SQLException e) {
            throw new AssertionError(query + " failed on " + node + ": " + e.getMessage(), e);
        }
    }

    /** Waits until the query gives the same rows on both nodes. */
    public void assertSame(String publisher, String subscriber, String query) {
        assertSame(publisher, query, subscriber, query);
    }

    /** Waits until each node's query gives the same rows. */
    public void assertSame(String publisher, String published, String subscriber, String received) {
        eventually(() -> assertThat(rows(subscriber, received)).isEqualTo(rows(publisher, published)));
    }

    /** Waits until the two have the same schema and rows. */
    public void assertIdentical(String a, String b) {
        eventually(() -> assertThat(Picture.difference(node(a), node(b))).isEmpty());
    }

    /** Waits until the assertion holds. A failure shows the end of Gemel's log. */
    public void eventually(Runnable assertion) {
        patiently(PATIENCE).untilAsserted(() -> {
            try {
                assertion.run();
            } catch (AssertionError e) {
                throw new AssertionError(e.getMessage() + logTail(), e);
            }
        });
    }
}
