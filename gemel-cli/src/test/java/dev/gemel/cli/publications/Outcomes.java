package dev.gemel.cli.publications;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.testkit.Outcome;
import java.util.Arrays;

/** Assertions on what a command did. */
final class Outcomes {
    private Outcomes() {}

    /** Returns all that it printed, with each run of white space as one space. */
    static String expect(Outcome outcome, int exitCode, String... words) {
        String printed = (outcome.out() + outcome.err()).replaceAll("\\s+", " ");
        assertThat(outcome.exitCode()).as(printed).isEqualTo(exitCode);
        Arrays.stream(words).forEach(word -> assertThat(printed).contains(word));
        return printed;
    }
}
