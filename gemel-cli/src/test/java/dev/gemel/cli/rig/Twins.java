package dev.gemel.cli.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gemel.cli.Main;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.Outcome;
import dev.gemel.testkit.PostgresServer;
import dev.gemel.testkit.Programs;
import dev.gemel.testkit.TcpProxy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;

/**
 * The nodes a and b with a gemel.yaml, driven as a user would. Fill a, call {@link #connect}, write, {@link #sync}, and
 * look at the {@link #difference}.
 */
public final class Twins implements AutoCloseable {
    /** The nodes disagree on every default that changes how a value is printed or parsed. */
    private static final List<String> HABITS_A = List.of(
            "timezone = 'America/St_Johns'",
            "datestyle = 'SQL,DMY'",
            "intervalstyle = sql_standard",
            "extra_float_digits = 0");

    private static final List<String> HABITS_B = List.of(
            "timezone = 'Asia/Tokyo'", "datestyle = 'SQL,MDY'", "intervalstyle = iso_8601", "bytea_output = escape");
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Deque<Runnable> cleanUp = new ArrayDeque<>();
    private final Map<Database, TcpProxy> proxies = new HashMap<>();
    private final Map<String, String> environment = new HashMap<>(System.getenv());
    private final int monitorPort = TcpProxy.freePort();
    private final Plan plan;
    private Path folder;
    private Database a;
    private Database b;
    private Run run;
    private int round;

    /** What a test wants other than two databases of the shared PostgreSQL 18, with Gemel in this JVM. */
    public static final class Plan {
        private int majorA = 18;
        private int majorB = 18;
        private String[] ownServerSettings;
        private List<String> javaOptions;
        private String config = "";
        private boolean proxied;

        private Plan() {}

        public Plan majors(int a, int b) {
            majorA = a;
            majorB = b;
            return this;
        }

        /** Gives each node a server of its own, which the test may stop, with these lines in postgresql.conf. */
        public Plan ownServers(String... settings) {
            ownServerSettings = settings;
            return this;
        }

        /** Starts {@code run} in a JVM of its own, so that {@code kill} and {@code stop} are real signals. */
        public Plan childJvm(String... options) {
            javaOptions = List.of(options);
            return this;
        }

        /** YAML to append to the file, whose last section is {@code twins}. */
        public Plan config(String yaml) {
            config = yaml;
            return this;
        }

        /** Puts a proxy between Gemel and each node; the test's own SQL goes around it. */
        public Plan proxied() {
            proxied = true;
            return this;
        }

        public Twins create() {
            Twins twins = new Twins(this);
            try {
                twins.build();
                return twins;
            } catch (RuntimeException | AssertionError e) {
                twins.close();
                throw e;
            }
        }
    }

    private Twins(Plan plan) {
        this.plan = plan;
    }

    public static Plan with() {
        return new Plan();
    }

    public static Twins create() {
        return with().create();
    }

    private void build() {
        Path pgDump = Programs.require("pg_dump", Math.max(plan.majorA, plan.majorB));
        environment.keySet().removeIf(name -> name.startsWith("PG"));
        environment.merge("PATH", pgDump.getParent().toString(), (path, clients) -> clients + ":" + path);
        a = node(plan.majorA, HABITS_A);
        b = node(plan.majorB, HABITS_B);
        a.execute(
                "CREATE TABLE rig_mark (node text PRIMARY KEY, round int); INSERT INTO rig_mark VALUES ('a', 0), ('b', 0)");
        try {
            folder = Files.createTempDirectory("gemel-twins-");
            cleanUp.push(() -> Outcome.of(new ProcessBuilder("rm", "-rf", folder.toString()), "")
                    .output());
            Files.createFile(logFile());
            Files.writeString(folder.resolve("gemel.yaml"), """
                    nodes:
                      a: %s
                      b: %s
                    monitor:
                      listen: 127.0.0.1:%d
                    twins:
                      nodes: [a, b]
                    """.formatted(url(a), url(b), monitorPort) + plan.config);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Database node(int major, List<String> habits) {
        boolean own = plan.ownServerSettings != null;
        PostgresServer server =
                own ? PostgresServer.start(major, plan.ownServerSettings) : PostgresServer.shared(major);
        Database database = server.newDatabase();
        cleanUp.push(own ? server::close : database::close);
        database.execute(habits.stream()
                .map(habit -> "ALTER DATABASE " + database.name() + " SET " + habit)
                .collect(joining(";")));
        if (plan.proxied) {
            proxies.put(database, TcpProxy.to(server.port()));
            cleanUp.push(proxy(database)::close);
        }
        return database;
    }

    public Database a() {
        return a;
    }

    public Database b() {
        return b;
    }

    /** The URL by which Gemel reaches a node. */
    public String url(Database node) {
        return plan.proxied ? proxy(node).url(node) : node.url();
    }

    public TcpProxy proxy(Database node) {
        return requireNonNull(proxies.get(node), "ask for proxied twins");
    }

    /** Gemel's working folder, with gemel.yaml and the store. */
    public Path folder() {
        return folder;
    }

    public int monitorPort() {
        return monitorPort;
    }

    /** The environment of the commands to come, which a test may change. */
    public Map<String, String> environment() {
        return environment;
    }

    /** Runs a command to its end. */
    public Outcome gemel(String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int exitCode = Main.run(
                List.of(arguments),
                Map.copyOf(environment),
                folder,
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8));
        return new Outcome(exitCode, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** Starts {@code gemel run}, unless it has been started and not stopped, and does not wait. */
    public void start() {
        if (run == null) {
            run = plan.javaOptions == null
                    ? new ThreadRun(List.of("run"), Map.copyOf(environment), folder, logFile())
                    : new ProcessRun(plan.javaOptions, List.of("run"), environment, folder, logFile());
        }
    }

    /** Starts replication and waits for the first copy of a to b. */
    public Twins connect() {
        start();
        patiently(PATIENCE.multipliedBy(4)).untilAsserted(() -> {
            Outcome waited = gemel("wait", "--timeout", "3s");
            assertThat(waited.exitCode())
                    .withFailMessage(() -> waited.err() + logTail())
                    .isZero();
        });
        sync();
        return this;
    }

    /** The process id of the child JVM. */
    public long pid() {
        return ((ProcessRun) run).pid();
    }

    public boolean isRunning() {
        return run != null && run.isAlive();
    }

    /** Stops Gemel as SIGTERM does, and returns its exit code. */
    public int stop() {
        Run stopping = requireNonNull(run, "Gemel was not started");
        run = null;
        return stopping.stop();
    }

    /** In a child JVM this is kill -9. */
    public void kill() {
        Run killed = run;
        run = null;
        if (killed != null) {
            killed.kill();
        }
    }

    /** Syncs, then stops replication until the next {@link #sync}, so that the writes in between are concurrent. */
    public void hold() {
        sync();
        kill();
    }

    public void sync() {
        sync(PATIENCE);
    }

    /** Starts Gemel if need be, and returns once all that was committed on either node has reached the other. */
    public void sync(Duration patience) {
        start();
        pass("a", a, b, patience);
        pass("b", b, a, patience);
        pass("a", a, b, patience);
    }

    private void pass(String name, Database source, Database target, Duration patience) {
        String sent = String.valueOf(++round);
        source.execute("UPDATE public.rig_mark SET round = " + sent + " WHERE node = '" + name + "'");
        patiently(patience)
                .untilAsserted(
                        () -> assertThat(target.value("SELECT round FROM public.rig_mark WHERE node = '" + name + "'"))
                                .withFailMessage(() -> "replication from " + name + " is stuck" + logTail())
                                .isEqualTo(sent));
    }

    private ConditionFactory patiently(Duration patience) {
        return await().atMost(patience)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .failFast(() -> assertThat(isRunning())
                        .withFailMessage(() -> "gemel run has ended" + logTail())
                        .isTrue());
    }

    /** How the nodes' schemas and rows differ now; empty if they do not. */
    public String difference() {
        return Picture.difference(a, b);
    }

    /** Syncs, and gives repairs a few seconds to make the nodes alike. */
    public void assertIdentical() {
        sync();
        patiently(Duration.ofSeconds(10)).untilAsserted(() -> {
            String difference = difference();
            assertThat(difference).withFailMessage(() -> difference + logTail()).isEmpty();
        });
    }

    /** All that {@code gemel run} has printed. */
    public String log() {
        try {
            return new String(Files.readAllBytes(logFile()), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String logTail() {
        List<String> lines = log().lines().toList();
        return "\nGemel's log ends with:\n"
                + String.join("\n", lines.subList(Math.max(0, lines.size() - 8), lines.size())) + "\n";
    }

    private Path logFile() {
        return folder.resolve("gemel.log");
    }

    @Override
    public void close() {
        try {
            kill();
        } finally {
            while (!cleanUp.isEmpty()) {
                cleanUp.pop().run();
            }
        }
    }
}
