package dev.gemel.cli.config;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.postgres.PostgresEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NotificationReaderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n: {tables: a.t}                                                   | has no receiver
            n: {tables: a.t, command: [cat], service: s}                       | has two receivers
            n: {command: [cat]}                                                | n.tables is missing
            n: {tables: t, command: [cat]}                                     | is not of the form schema.table
            n: {tables: a.t, command: cat hidden}                              | must be a list
            n: {tables: a.t, command: [cat], secret: hidden}                   | only beside a webhook
            n: {tables: a.t, command: [cat], webhook: "http://127.0.0.1/hidden"} | stands beside a webhook
            n: {tables: a.t, webhook: "http://127.0.0.1/hidden"}               | n.secret is missing
            n: {tables: a.t, webhook: "file:/hidden", secret: s}               | is not an http
            n: {tables: a.t, webhook: "http://127.0.0.1", secret: whsec_hidden!} | base64
            n: {tables: a.t, command: [cat], timeout: 0s}                      | from 1ms to 24h
            n: {tables: a.t, command: [cat], after: {changes: 0}}              | a whole number above zero
            n: {tables: a.t, command: [cat], after: {queit: 1s}}               | unknown key
            n: {tables: a.t, command: [cat], node: c}                          | there is no node c
            a-to-b: {tables: a.t, command: [cat]}                              | the name of a subscription
            """)
    void refusesWithTheLineAndNoSecret(String entry, String cause) {
        ConfigurationReader reader = new ConfigurationReader(List.of(new PostgresEngine()), Map.of());
        String file = """
                nodes: {a: 'postgresql://127.0.0.1/a', b: 'postgresql://127.0.0.1/b'}
                twins: {nodes: [a, b]}
                notifications:
                """ + "  " + entry;
        assertThatThrownBy(() -> reader.parse(Path.of("gemel.yaml"), file))
                .hasMessageStartingWith("gemel.yaml:4: ")
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hidden");
    }
}
