package dev.gemel.cli.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.testkit.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A regression test in plain SQL, run in a schema of its own, with these comment lines as its steps.
 *
 * <pre>
 * -- case NAME              starts a case
 * -- on a | on b            the SQL below runs on that node, statement by statement
 * -- on a as one query      the SQL below is sent as a single query string
 * -- sync                   waits until both nodes have everything
 * -- hold                   syncs, then stops replication until the next sync
 * -- expect VALUE: QUERY    at the end, QUERY gives VALUE on both nodes
 * </pre>
 *
 * It passes if no statement fails, both nodes end with the same schema and rows, and each expectation holds.
 */
public record SqlCase(String name, String text) {
    private static final Pattern CASE = Pattern.compile("(?m)^-- case (\\S+)\\n");
    private static final Pattern STEP = Pattern.compile("(?m)^-- (on [ab](?: as one query)?|sync|hold|expect .+)$");
    private static final String SCHEMA = "trial";

    public static List<SqlCase> read(Path file) {
        try {
            return sections(CASE, Files.readString(file).replace("\r\n", "\n")).stream()
                    .map(section -> new SqlCase(section.getKey(), section.getValue()))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each heading's first group, with the text up to the next heading. */
    private static List<Map.Entry<String, String>> sections(Pattern heading, String text) {
        List<MatchResult> found = heading.matcher(text).results().toList();
        return IntStream.range(0, found.size())
                .mapToObj(i -> Map.entry(
                        found.get(i).group(1),
                        text.substring(
                                found.get(i).end(),
                                i + 1 < found.size() ? found.get(i + 1).start() : text.length())))
                .toList();
    }

    /** Leaves the twins fit for the next case, unless it fails. */
    public void play(Twins twins) {
        twins.a().execute("CREATE SCHEMA " + SCHEMA + "; GRANT ALL ON SCHEMA " + SCHEMA + " TO app");
        twins.sync();
        List<String> expectations = new ArrayList<>();
        for (Map.Entry<String, String> section : sections(STEP, text)) {
            String step = section.getKey();
            if (step.startsWith("on ")) {
                Database node = step.startsWith("on a") ? twins.a() : twins.b();
                if (step.endsWith("query")) {
                    Clients.oneQuery(node, SCHEMA, section.getValue());
                } else {
                    Clients.script(node, SCHEMA, section.getValue());
                }
                continue;
            }
            assertThat(section.getValue().replaceAll("--.*", ""))
                    .as("SQL after '%s' needs a node to run on", step)
                    .isBlank();
            switch (step) {
                case "sync" -> twins.sync();
                case "hold" -> twins.hold();
                default -> expectations.add(step.substring("expect ".length()));
            }
        }
        twins.assertIdentical();
        for (String expectation : expectations) {
            String[] parts = expectation.split(": ", 2);
            assertThat(Clients.script(twins.a(), SCHEMA, parts[1]))
                    .as("on a: %s", parts[1])
                    .isEqualTo(parts[0]);
            assertThat(Clients.script(twins.b(), SCHEMA, parts[1]))
                    .as("on b: %s", parts[1])
                    .isEqualTo(parts[0]);
        }
        twins.a().execute("DROP SCHEMA " + SCHEMA + " CASCADE");
        twins.sync();
    }

    /** Runs both twins' steps on a publisher, and holds each of its subscribers, near or far, to the same result. */
    public void playOneWay(Publications rig, String publisher, List<String> subscribers) {
        Database source = rig.node(publisher);
        source.execute("CREATE SCHEMA " + SCHEMA + "; GRANT ALL ON SCHEMA " + SCHEMA + " TO app");
        List<String[]> expectations = new ArrayList<>();
        for (Map.Entry<String, String> section : sections(STEP, text)) {
            String step = section.getKey();
            if (step.startsWith("expect ")) {
                expectations.add(step.substring("expect ".length()).split(": ", 2));
            } else if (step.endsWith("query")) {
                Clients.oneQuery(source, SCHEMA, section.getValue());
            } else if (step.startsWith("on ")) {
                Clients.script(source, SCHEMA, section.getValue());
            }
        }
        rig.syncUnblocked();
        for (String subscriber : subscribers) {
            rig.assertIdentical(publisher, subscriber);
            for (String[] expectation : expectations) {
                assertThat(Clients.script(rig.node(subscriber), SCHEMA, expectation[1]))
                        .as("on %s: %s", subscriber, expectation[1])
                        .isEqualTo(Clients.script(source, SCHEMA, expectation[1]));
            }
        }
        source.execute("DROP SCHEMA " + SCHEMA + " CASCADE");
    }
}
