package dev.gemel.cli;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Database;
import java.time.Duration;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The sequence keeper; what arming does by itself is in {@code cases/sequences.sql}. */
class GeneratedKeysTest {
    private static final long STRIPE = 1L << 28;
    private static Twins twins;

    @BeforeAll
    static void connect() {
        twins = Twins.with().proxied().create();
        twins.a().execute("""
                CREATE SEQUENCE copied; SELECT setval('copied', 40); CREATE SEQUENCE ordered; CREATE SEQUENCE lonely;
                CREATE SEQUENCE pool INCREMENT 50; CREATE SEQUENCE held; CREATE TABLE t (id serial PRIMARY KEY)""");
        twins.connect();
    }

    @AfterAll
    static void close() {
        twins.close();
    }

    @Test
    void copiedSequencesGoOnApart() {
        assertThat(next(twins.a(), "copied")).isGreaterThan(40).isOdd();
        assertThat(next(twins.b(), "copied")).isGreaterThan(40).isEven();
    }

    @Test
    void theIdleTwinKeepsUp() {
        twins.a().execute("SELECT nextval('ordered') FROM generate_series(1, 1000)");
        awaitNext(twins.b(), "ordered", value -> value == 2000);
        assertThat(next(twins.a(), "ordered")).isEqualTo(2001);
    }

    @Test
    void aPoolSetIntoTheOtherStripeGoesBackAndPullsTheOther() {
        twins.b().execute("SELECT setval('pool', 1000)");
        awaitNext(twins.a(), "pool", value -> value >= 1050 && value < 1200);
        awaitNext(twins.b(), "pool", value -> value > STRIPE && value < 2 * STRIPE);
    }

    @Test
    void aSetvalWhileGemelIsStoppedIsCorrectedAtItsStart() {
        twins.hold();
        twins.a().execute("SELECT setval('held', 500)");
        twins.sync();
        awaitNext(twins.a(), "held", value -> value > 500 && value % 2 == 1);
        awaitNext(twins.b(), "held", value -> value > 500 && value % 2 == 0);
    }

    @Test
    void aRestartHoldsOnBothTwins() {
        twins.a().execute("INSERT INTO t SELECT FROM generate_series(1, 100)");
        awaitNext(twins.b(), "t_id_seq", value -> value >= 200);
        twins.a().execute("TRUNCATE t RESTART IDENTITY");
        twins.sync();
        await().during(Duration.ofSeconds(2))
                .until(() -> upcoming(twins.a(), "t_id_seq") == 1 && upcoming(twins.b(), "t_id_seq") == 2);
    }

    @Test
    void aTwinIsCorrectedWhileTheOtherIsDown() {
        twins.proxy(twins.a()).refuseNew();
        twins.proxy(twins.a()).cut();
        try {
            twins.b().execute("SELECT setval('lonely', 701)");
            awaitNext(twins.b(), "lonely", value -> value > 701 && value % 2 == 0);
        } finally {
            twins.proxy(twins.a()).heal();
        }
        awaitNext(twins.a(), "lonely", value -> value > 701);
    }

    private static void awaitNext(Database node, String sequence, LongPredicate wanted) {
        await().untilAsserted(() -> assertThat(upcoming(node, sequence)).matches(wanted::test));
    }

    private static long upcoming(Database node, String sequence) {
        return Long.parseLong(node.value("SELECT last_value + is_called::int * seqincrement FROM " + sequence
                + " s JOIN pg_sequence ON seqrelid = s.tableoid"));
    }

    private static long next(Database node, String sequence) {
        return Long.parseLong(node.value("SELECT nextval('" + sequence + "')"));
    }
}
