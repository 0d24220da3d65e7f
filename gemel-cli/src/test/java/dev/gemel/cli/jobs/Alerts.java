package dev.gemel.cli.jobs;

import static dev.gemel.testkit.Waiting.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gemel.cli.rig.Rig;
import dev.gemel.testkit.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads what the commands print as JSON. */
final class Alerts {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private Alerts() {}

    static JsonNode json(String text) {
        try {
            return new ObjectMapper().readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Some members of each object that a command lists, joined by spaces. */
    static List<String> listed(Outcome outcome, String... members) {
        List<String> lines = new ArrayList<>();
        json(outcome.out())
                .forEach(item -> lines.add(
                        Stream.of(members).map(name -> item.get(name).asText()).collect(joining(" "))));
        return lines;
    }

    static List<String> of(Rig rig) {
        return listed(rig.gemel("alerts", "--json"), "state", "kind", "subject");
    }

    /** Does not wait for the schedule. */
    private static List<String> checked(Rig rig) {
        rig.gemel("jobs", "run", "alert-check");
        return of(rig);
    }

    static void awaitFiring(Rig rig, String... alerts) {
        eventually(
                rig,
                () -> assertThat(checked(rig))
                        .containsAll(Stream.of(alerts)
                                .map(alert -> "firing " + alert)
                                .toList()));
    }

    static void awaitCleared(Rig rig, String... alerts) {
        for (String alert : alerts) {
            eventually(
                    rig,
                    () -> assertThat(checked(rig)).contains("cleared " + alert).doesNotContain("firing " + alert));
        }
    }

    static void eventually(Rig rig, Runnable assertion) {
        try {
            await().atMost(PATIENCE).pollInSameThread().pollDelay(Duration.ZERO).untilAsserted(assertion::run);

        } catch (RuntimeException e) {
            throw new AssertionError(e.getMessage() + "\n" + rig.gemel("jobs").out() + rig.log(), e);
        }
    }
}
