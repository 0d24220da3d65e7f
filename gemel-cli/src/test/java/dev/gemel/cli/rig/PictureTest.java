package dev.gemel.cli.rig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.testkit.Database;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every end-to-end test trusts this comparison to notice. */
class PictureTest {
    @ParameterizedTest
    @ValueSource(ints = {14, 18})
    void rowsAndDefinitionsAreComparedAndLocalHabitsAreNot(int majorA) {
        try (Twins twins = Twins.with().majors(majorA, 18).create()) {
            twins.a().execute("DROP TABLE rig_mark");
            for (Database node : List.of(twins.a(), twins.b())) {
                node.execute("CREATE TABLE t (id serial PRIMARY KEY, at timestamptz, span interval, raw bytea);"
                        + "INSERT INTO t VALUES (1, '2020-01-02 03:04Z', '1 day 2s', '\\x00ff')");
            }
            assertThat(twins.difference()).isEmpty();
            twins.b().execute("UPDATE t SET raw = NULL; CREATE INDEX extra ON t (at)");
            assertThat(twins.difference()).contains("only on a: t: 1 rows", "only on b: CREATE INDEX extra");
        }
    }
}
