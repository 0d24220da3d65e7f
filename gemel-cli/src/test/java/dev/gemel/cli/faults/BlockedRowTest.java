package dev.gemel.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Database;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A row that the subscriber refuses. */
class BlockedRowTest {
    @Test
    void blocksThatSubscriptionAfterAllBeforeItUntilSkipOrResume() {
        try (Twins twins = Twins.create()) {
            twins.a().execute("""
                    CREATE TABLE t (id int PRIMARY KEY);
                    CREATE TABLE fussy (node name);
                    CREATE FUNCTION judge() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                        IF NEW.id < 0 AND EXISTS (SELECT FROM public.fussy) THEN RAISE 'no negatives'; END IF;
                        RETURN NEW;
                    END $$;
                    CREATE TRIGGER judge BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION judge();
                    ALTER TABLE t ENABLE REPLICA TRIGGER judge;
                    INSERT INTO fussy VALUES ('b')""");
            twins.connect().hold();
            List.of("(1)", "(2), (-3), (4)", "(5)", "(-6)")
                    .forEach(rows -> twins.a().execute("INSERT INTO t VALUES " + rows));
            twins.start();
            Health.awaitUnhealthy(twins, "public.t (id)=(-3)", "no negatives", "gemel skip a-to-b");
            assertThat(twins.b().column("SELECT id FROM t")).containsExactly("1");

            assertThat(twins.gemel("skip", "a-to-b").exitCode()).isZero();
            Health.awaitUnhealthy(twins, "(id)=(-6)");
            twins.b().execute("DELETE FROM fussy");
            assertThat(twins.gemel("resume", "a-to-b").exitCode()).isZero();
            twins.sync();
            assertThat(twins.b().column("SELECT id FROM t ORDER BY id")).containsExactly("-6", "1", "2", "4", "5");
            for (Database node : List.of(twins.a(), twins.b())) {
                assertThat(node.value("SELECT losing_row ->> 'id' FROM gemel.conflict WHERE kind = 'skipped'"))
                        .isEqualTo("-3");
            }
        }
    }
}
