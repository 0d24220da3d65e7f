package dev.gemel.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.jobs.JobName;
import dev.gemel.core.jobs.Policy;
import dev.gemel.core.jobs.Schedule;
import dev.gemel.postgres.PostgresEngine;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyReaderTest {
    private static Configuration read(String more) {
        return new ConfigurationReader(List.of(new PostgresEngine()), Map.of())
                .parse(Path.of("gemel.yaml"), """
                nodes: {a: 'postgresql://127.0.0.1/a', b: 'postgresql://127.0.0.1/b'}
                twins: {nodes: [a, b]}
                """ + more);
    }

    @Test
    void readsEachKindOfValue() {
        assertThat(read("distributor: {retention: {min: 0s, max: 72h, history: 48h}}")
                        .policy())
                .isEqualTo(Policy.DEFAULT);

        Configuration configuration = read("""
                distributor:
                  retention: {conflicts: never}
                  jobs: {validation: "3:30", history-cleanup: off, agent-checkup: 90s}
                alerts: {expiry: 80%, store-size: 1.5GB, conflicts: off, webhook: 'http://127.0.0.1/token'}
                """);
        Policy policy = configuration.policy();
        assertThat(policy.retention().conflicts()).isEqualTo(Policy.NEVER);
        assertThat(policy.schedules())
                .isEqualTo(Map.of(
                        JobName.VALIDATION, new Schedule.Daily(LocalTime.of(3, 30)),
                        JobName.HISTORY_CLEANUP, new Schedule.Off(),
                        JobName.AGENT_CHECKUP, new Schedule.Every(Duration.ofSeconds(90))));
        assertThat(policy.thresholds())
                .extracting("expiryPercent", "storeBytes", "conflicts")
                .containsExactly(80L, 3L << 29, Policy.NO_LIMIT);
        assertThat(configuration.toString()).doesNotContain("token");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            distributor: {retention: {max: 0}}          | max: 0 is not a duration above zero
            distributor: {retention: {min: 4d}}         | min is longer than
            distributor: {retention: {history: -1h}}    | is not a duration
            distributor: {retention: {max: 999999999d}} | is not a duration
            distributor: {jobs: {validation: "25:00"}}  | is not a schedule
            distributor: {jobs: {alert-check: off}}     | is not an interval
            distributor: {jobs: {validaton: 1h}}        | unknown key
            distributor: {reinit-failed-articles: 1}    | is not true or false
            alerts: {expiry: 100%}                      | is not a share
            alerts: {store-size: 10}                    | is not a size
            alerts: {conflicts: 0}                      | is not a whole number
            alerts: {webhook: 127.0.0.1/token}          | is not an http
            alerts: {webhook: "http://127.0.0.1/ token"} | is not an http
            """)
    void refusesBadValuesNamingTheLine(String line, String complaint) {
        assertThatThrownBy(() -> read(line))
                .hasMessageStartingWith("gemel.yaml:3: ")
                .hasMessageContaining(complaint)
                .hasMessageNotContaining("token")
                .hasNoCause();
    }
}
