package dev.gemel.postgres.keys;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.engine.Sequences;
import dev.gemel.core.engine.Sequences.State;
import dev.gemel.postgres.inspect.Nodes;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PostgresSequencesTest {
    private static final long STRIPE = 1L << 28;

    private final Database database = PostgresServer.shared(14).newDatabase();
    private final Sequences sequences = new PostgresSequences(Nodes.connector("b", database));

    @AfterEach
    void close() {
        sequences.close();
        database.close();
    }

    @Test
    void reportsOnlyWhatChanged() {
        arm("CREATE SEQUENCE s; CREATE SEQUENCE idle; CREATE SEQUENCE doomed; CREATE SEQUENCE ring MAXVALUE 9 CYCLE");
        assertThat(sequences.changes().moved())
                .extracting(State::name)
                .containsExactly("public.s", "public.idle", "public.doomed");
        assertThat(sequences.changes().moved()).isEmpty();

        database.execute("SELECT setval('s', 101, false); DROP SEQUENCE doomed");
        Sequences.Changes changes = sequences.changes();
        assertThat(changes.gone()).containsExactly("public.doomed");
        assertThat(changes.moved())
                .singleElement()
                .extracting(State::claim, State::astray)
                .containsExactly(100L, true);

        database.execute("ALTER SEQUENCE s RENAME TO r");
        await().until(() -> sequences.changes().gone().equals(List.of("public.s")));
    }

    @Test
    void hopsBeforeAStripeEnds() {
        arm("CREATE SEQUENCE s INCREMENT 50; CREATE SEQUENCE down INCREMENT -1");
        assertThat(next("s")).isBetween(STRIPE + 50, STRIPE + 100);
        database.execute("SELECT setval('s', " + (2 * STRIPE - 1000) + ")");
        assertThat(sequences.changes().moved()).extracting(State::astray).containsExactly(true, false);

        assertThat(sequences.advance("public.s", Long.MIN_VALUE).orElseThrow().astray())
                .isFalse();
        assertThat(next("s")).isBetween(3 * STRIPE + 50, 3 * STRIPE + 100);
        sequences.advance("public.down descending", 11);
        assertThat(next("down")).isEqualTo(-12);
    }

    @Test
    void neverGoesBackWhileOthersDraw() throws Exception {
        arm("CREATE SEQUENCE s");
        sequences.changes();
        CompletableFuture<String> drawing = CompletableFuture.supplyAsync(() -> database.value("""
                SELECT count(*) FILTER (WHERE v <= before OR v % 2 = 1)
                FROM (SELECT v, lag(v) OVER () AS before FROM (SELECT nextval('s') v FROM generate_series(1, 600000)) d) w"""));
        Random random = new Random(1);
        while (!drawing.isDone()) {
            long last = Long.parseLong(database.value("SELECT last_value FROM s"));
            sequences.advance("public.s", last + (1L << random.nextInt(24)));
        }
        assertThat(drawing.get()).isEqualTo("0");
    }

    @Test
    void worksAroundOpenTransactions() throws Exception {
        arm("CREATE SEQUENCE s; CREATE SEQUENCE held");
        try (Connection user = database.connect();
                Statement statement = user.createStatement()) {
            user.setAutoCommit(false);
            statement.execute("SELECT setval('s', 101); DROP SEQUENCE held");
            await().until(() -> sequences.changes().moved().stream().anyMatch(State::astray));
            sequences.advance("public.s", Long.MIN_VALUE);
            assertThat(next("s")).isGreaterThan(101).isEven();
        }
    }

    @Test
    void anExhaustedSequenceIsLeftAsItIs() {
        arm("CREATE SEQUENCE s AS smallint");
        sequences.changes();
        assertThat(sequences.advance("public.s", 32767)).isPresent();
        assertThat(next("s")).isEqualTo(2);
    }

    @Test
    void disarmingRestoresWhatTheOwnerLastChose() {
        arm(
                "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY (START 5)); CREATE SEQUENCE s; CREATE SEQUENCE pool INCREMENT 50");
        database.execute("""
                CREATE TABLE copy (LIKE t INCLUDING IDENTITY); ALTER SEQUENCE s INCREMENT 10;
                CREATE SEQUENCE dumped INCREMENT 2 START 1; SELECT gemel.arm_sequence_copy('dumped'::regclass, 1, 1);
                SELECT gemel.arm_all(); INSERT INTO t DEFAULT VALUES; SELECT gemel.disarm_sequences()""");
        assertThat(database.column("""
                SELECT concat_ws(' ', sequencename, start_value, increment_by) FROM pg_sequences WHERE schemaname = 'public'"""))
                .containsExactlyInAnyOrder("t_id_seq 5 1", "copy_id_seq 5 1", "s 1 10", "pool 1 50", "dumped 1 1");
        assertThat(next("t_id_seq")).as("7 may be the other twin's").isEqualTo(8);
    }

    private void arm(String sql) {
        database.execute(sql);
        Nodes.install(database, 1);
    }

    private long next(String sequence) {
        return Long.parseLong(database.value("SELECT nextval('" + sequence + "')"));
    }
}
