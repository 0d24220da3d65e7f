package dev.gemel.cli.config;

import dev.gemel.core.engine.Engine;
import dev.gemel.core.engine.Node;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.Topology;
import dev.gemel.core.topology.TwinRules;
import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives the file's keys their meaning. Connects to nothing. */
public final class ConfigurationReader {
    /** A node's name becomes a file's name in the store. */
    private static final Pattern NODE_NAME = Pattern.compile("\\w[\\w.-]{0,62}");

    private static final Pattern LISTEN = Pattern.compile("(?:(?:\\[([\\w:.%]+)]|([\\w.-]+)):)?(\\d{1,5})");
    private static final Pattern SQL_SERVER = Pattern.compile("(?i)(jdbc:)?(sqlserver|mssql):");
    private static final String LATEST = "latest";
    private static final String LOOPBACK = "127.0.0.1";
    private static final int DEFAULT_PORT = 7432;
    private static final String DEFAULT_STORE = "gemel-data";

    private final List<Engine> engines;
    private final Map<String, String> environment;

    public ConfigurationReader(List<Engine> engines, Map<String, String> environment) {
        this.engines = engines;
        this.environment = environment;
    }

    public Configuration read(Path file) {
        return parse(file, YamlFile.read(file));
    }

    /** Reads text as if it stood in the file. */
    public Configuration parse(Path file, String text) {
        Settings settings = new Settings(YamlFile.parse(file, text, environment));
        Map<String, Value> declared =
                settings.required(Key.NODES, "nodes: {east: URL, west: URL}").entries();
        Map<String, String> urls = new LinkedHashMap<>();
        Map<String, Node> nodes = new LinkedHashMap<>();
        declared.forEach((name, value) -> {
            checkName(name, value, nodes.keySet());
            urls.put(name, value.text());
            nodes.put(name, node(name, value));
        });
        return new Configuration(
                new Topology(nodes, twins(settings, declared)),
                urls,
                settings.optional(Key.STORE)
                        .map(value -> store(file, value))
                        .orElse(file.resolveSibling(DEFAULT_STORE)),
                settings.optional(Key.LISTEN)
                        .map(ConfigurationReader::listen)
                        .orElse(InetSocketAddress.createUnresolved(LOOPBACK, DEFAULT_PORT)));
    }

    private static void checkName(String name, Value value, Set<String> earlier) {
        if (!NODE_NAME.matcher(name).matches() || name.equals(LATEST)) {
            throw value.error(
                    "`" + Value.shown(name) + "` cannot be a node's name",
                    "Use up to 63 ASCII letters, digits, _, - and ., not starting with - or ., and not the word latest.");
        }
        if (earlier.stream().anyMatch(name::equalsIgnoreCase)) {
            throw value.error("node " + name + " differs from another only in case", "Give it a name of its own.");
        }
    }

    private Node node(String name, Value value) {
        String url = value.text();
        for (Engine engine : engines) {
            if (engine.accepts(url)) {
                try {
                    return engine.node(name, url, environment);
                } catch (GemelException e) {
                    throw value.error(e.getMessage(), e.remedy());
                }
            }
        }
        throw value.error(
                SQL_SERVER.matcher(url).lookingAt()
                        ? "node " + name + ": SQL Server is not supported by this version of Gemel"
                        : "node " + name + " has no PostgreSQL connection string",
                "Give a URL such as postgresql://user@host:5432/database.");
    }

    private static TwinRules twins(Settings settings, Map<String, Value> declared) {
        settings.required(Key.TWINS, "twins: {nodes: [east, west]}");
        Value list = settings.required(Key.TWIN_NODES, "nodes: [east, west]");
        if (list.items().size() != 2) {
            throw list.error(
                    "twins.nodes must name two nodes, not " + list.items().size(),
                    "Write it as [east, west]; the first is copied to the second.");
        }
        List<String> names = list.items().stream()
                .map(item -> oneOf(item, declared.keySet()))
                .toList();
        if (names.get(0).equals(names.get(1))) {
            throw list.error("twins.nodes names " + names.get(0) + " twice", "Name two different nodes.");
        }
        declared.forEach((name, value) -> {
            if (!names.contains(name)) {
                throw value.error(
                        "node " + name + " is not a twin, and other nodes are not supported by this version of Gemel",
                        "Remove it.");
            }
        });
        return new TwinRules(
                names.get(0),
                names.get(1),
                patterns(settings.list(Key.EXCLUDE), "schema.table"),
                settings.optional(Key.WINNER)
                        .map(value -> oneOf(value, List.of(LATEST, names.get(0), names.get(1))))
                        .filter(winner -> !winner.equals(LATEST))
                        .orElse(null),
                patterns(settings.list(Key.SUM), "schema.table.column"));
    }

    private static String oneOf(Value value, Collection<String> choices) {
        String text = value.text();
        if (!choices.contains(text)) {
            throw value.error(
                    value.path() + ": there is no node " + value.shown(),
                    choices.isEmpty()
                            ? "Add it under nodes."
                            : "Did you mean " + Spelling.nearest(text, choices) + "? The choices are "
                                    + String.join(", ", choices) + ".");
        }
        return text;
    }

    /** A pattern that could never match would fail silently, so the usual slips are refused. */
    private static List<String> patterns(List<Value> values, String form) {
        List<String> patterns = new ArrayList<>();
        for (Value value : values) {
            String text = value.text();
            String[] parts = text.split("\\.", -1);
            int missing = form.split("\\.", -1).length - parts.length;
            String subject = value.path() + ": " + value.shown();
            if (missing > 0 || Arrays.asList(parts).contains("")) {
                throw value.error(
                        subject + " is not of the form " + form,
                        missing == 1
                                ? "Name the schema too, as in public." + value.shown() + "; * stands for any."
                                : "Write all of its parts; * stands for any characters.");
            }
            if (text.contains("\"") || text.contains(",")) {
                throw value.error(
                        subject + " holds a quote or a comma",
                        "Write names as the database spells them, with no SQL quotes, and several as [first, second]."
                                + " Where a name has such a character, put * for it.");
            }
            patterns.add(text);
        }
        return List.copyOf(patterns);
    }

    private Path store(Path file, Value value) {
        String text = value.text();
        if (text.contains("://")) {
            throw value.error(
                    (text.startsWith("kafka://") ? "a Kafka store" : "a store given by a URL")
                            + " is not supported by this version of Gemel",
                    "Give a folder.");
        }
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        try {
            return file.resolveSibling(text.startsWith("~/") ? home + text.substring(1) : text);
        } catch (InvalidPathException e) {
            throw value.error("distributor.store is no valid path: " + e.getReason(), "Give a folder.");
        }
    }

    private static InetSocketAddress listen(Value value) {
        Matcher parts = LISTEN.matcher(value.text());
        if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65_535) {
            throw value.error(
                    "monitor.listen: " + value.shown() + " is not HOST:PORT with a port up to 65535",
                    "Write 127.0.0.1:7432 for this machine alone, or 0.0.0.0:7432 for all.");
        }
        String host = parts.group(1) != null ? parts.group(1) : Objects.requireNonNullElse(parts.group(2), LOOPBACK);
        return InetSocketAddress.createUnresolved(host, Integer.parseInt(parts.group(3)));
    }
}
