package dev.gemel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A log reader that starts far behind reads through SQL, and goes on by the stream with nothing lost or doubled. */
class BacklogTest {
    @ParameterizedTest
    @CsvSource({"14, -1", "18, -1", "18, 0"})
    void aBacklogArrivesOnce(int major, int tempFileLimit) {
        try (Twins twins = Twins.with().majors(major, major).create()) {
            twins.a().execute("CREATE TABLE keyless (n int, v text)");
            twins.connect().hold();
            twins.a().execute("""
                    INSERT INTO keyless SELECT i, repeat(md5(i::text), 10) || E'\\t\\\\' FROM generate_series(1, 20000) i;
                    ALTER TABLE keyless ADD extra int; UPDATE keyless SET extra = n WHERE n < 10""");
            twins.a().execute("INSERT INTO keyless VALUES (0, 'last of the backlog')");
            twins.a().execute("ALTER DATABASE " + twins.a().name() + " SET temp_file_limit = " + tempFileLimit);
            twins.start();
            twins.a().execute("INSERT INTO keyless VALUES (0, 'meanwhile')");
            twins.hold();
            if (tempFileLimit == 0) {
                assertThat(twins.a().server().log()).contains("temp_file_limit", "pg_logical_slot_peek_binary_changes");
            }
            twins.a().execute("ALTER DATABASE " + twins.a().name() + " RESET temp_file_limit");
            twins.assertIdentical();
            assertThat(twins.b().value("SELECT count(*) || ' ' || sum(extra) FROM keyless"))
                    .isEqualTo("20002 45");
        }
    }
}
