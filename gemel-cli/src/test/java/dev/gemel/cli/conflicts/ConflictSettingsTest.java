package dev.gemel.cli.conflicts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Database;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The settings under {@code twins.conflicts}. */
class ConflictSettingsTest {
    @Test
    void theNamedWinnerBeatsLaterWritesButNotThoseThatTakeTurns() {
        try (Twins twins = Twins.with().config("  conflicts: {winner: b}\n").create()) {
            twins.a().execute("""
                    CREATE TABLE t (id int PRIMARY KEY, u int UNIQUE, v text);
                    INSERT INTO t SELECT i, i, 'old' FROM generate_series(1, 3) i""");
            twins.connect().hold();
            twins.b().execute("""
                    UPDATE t SET v = 'b' WHERE id IN (1, 2); DELETE FROM t WHERE id = 3;
                    INSERT INTO t VALUES (4, 4, 'b'), (5, 0, 'b')""");
            twins.a().execute("""
                    UPDATE t SET v = 'a' WHERE id IN (1, 3); DELETE FROM t WHERE id = 2;
                    INSERT INTO t VALUES (4, 4, 'a'), (6, 0, 'a')""");
            twins.assertIdentical();
            assertThat(twins.a().column("SELECT id || v FROM t ORDER BY id")).containsExactly("1b", "2b", "4b", "5b");
            for (Database node : List.of(twins.a(), twins.b())) {
                assertThat(node.column("SELECT key ->> 'id' FROM gemel.conflict WHERE loser = 'a'"))
                        .containsExactlyInAnyOrder("1", "2", "3", "4", "6");
            }

            twins.a().execute("UPDATE t SET v = 'turn'");
            twins.assertIdentical();
            assertThat(twins.b().column("SELECT DISTINCT v FROM t")).containsExactly("turn");
        }
    }

    @Test
    void sumsAddUpInPartitionsAndLaterTablesAndEndAlike() {
        try (Twins twins = Twins.with()
                .config("  conflicts: {sum: [public.t.n, public.floats.n]}\n")
                .create()) {
            twins.connect();
            twins.a().execute("""
                    CREATE TABLE t (id int PRIMARY KEY, n numeric, v text) PARTITION BY RANGE (id);
                    CREATE TABLE leaf PARTITION OF t DEFAULT;
                    INSERT INTO t VALUES (1, 10, 'old'), (2, 10, 'old'), (3, NULL, 'old'), (4, 10, 'old'), (5, 10, 'old');
                    CREATE TABLE floats (id int PRIMARY KEY, n real);
                    INSERT INTO floats SELECT i, i / 7.0 FROM generate_series(1, 50) i""");
            twins.hold();
            twins.a().execute("""
                    UPDATE t SET n = n + 1, v = 'a' WHERE id = 1; UPDATE t SET n = n + 0.00 WHERE id = 2;
                    UPDATE t SET n = 5 WHERE id = 3; DELETE FROM t WHERE id = 4; UPDATE t SET n = n + 1 WHERE id = 5;
                    UPDATE floats SET n = n + 1000 / 3.0; UPDATE floats SET n = n - 333""");
            twins.b().execute("UPDATE t SET n = coalesce(n + 2, 7); UPDATE floats SET n = n + 1 / 11.0");
            twins.assertIdentical();
            assertThat(twins.a().column("SELECT n || v FROM t ORDER BY id"))
                    .containsExactly("13old", "12.00old", "7old", "12old", "13old");
            assertThat(twins.b().column("SELECT key ->> 'id' FROM gemel.conflict WHERE table_name = 'leaf'"))
                    .containsExactlyInAnyOrder("1", "3", "4");
        }
    }
}
