package dev.gemel.postgres.schema;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(ints = {14, 18})
class CaptureTest {
    private final Twin twin;

    CaptureTest(int major) {
        twin = new Twin(major);
    }

    @AfterEach
    void close() {
        twin.close();
    }

    @Test
    void picksEachStatementOutOfALongString() {
        twin.run("""
                BEGIN; CREATE TABLE a (); SAVEPOINT s; CREATE TABLE undone (); ROLLBACK TO s;
                CREATE ROLE passing; GRANT passing TO schema_user; COMMENT ON ROLE passing IS 'x'; DROP ROLE passing;
                CREATE TEMP TABLE scratch AS SELECT 1; CREATE TEMP TABLE local (); REINDEX TABLE a; DISCARD SEQUENCES;
                CREATE TABLE IF NOT EXISTS a (); DROP TABLE IF EXISTS nothing; CREATE TABLE database (); COMMIT;
                GRANT SELECT ON database TO PUBLIC; CREATE PUBLICATION mine; DROP TABLE local, a;
                SELECT lo_create(4711); GRANT SELECT ON LARGE OBJECT 4711 TO PUBLIC; GRANT USAGE ON SCHEMA gemel TO schema_user;
                CREATE EXTENSION earthdistance CASCADE; COMMENT ON TABLE database IS 'a; b'""");

        assertThat(twin.statements())
                .map(statement -> statement.replaceAll(" +", " ").strip())
                .containsExactly(
                        "CREATE TABLE a ()",
                        "CREATE TABLE database ()",
                        "GRANT SELECT ON database TO PUBLIC",
                        "DROP TABLE a",
                        "CREATE EXTENSION earthdistance CASCADE",
                        "COMMENT ON TABLE database IS 'a; b'");
    }

    @Test
    void findsStatementsInBlocksAndFunctions() {
        twin.run("CREATE FUNCTION f() RETURNS void LANGUAGE sql AS 'SELECT 1;; CREATE TABLE c (); CREATE TABLE d ()'");
        twin.drain();
        twin.run("""
                DO $$ BEGIN FOR i IN 1..2 LOOP
                    EXECUTE 'CREATE TEMP TABLE t (); CREATE TABLE a (); RESET ALL; DROP TABLE t; DROP TABLE a -- "done"';
                END LOOP; PERFORM f(); END $$""");

        assertThat(twin.statements())
                .containsExactly(
                        "CREATE TABLE a ()",
                        "DROP TABLE a",
                        "CREATE TABLE a ()",
                        "DROP TABLE a",
                        "CREATE TABLE c ()",
                        "CREATE TABLE d ()");
    }

    @Test
    void sendsALongStringOnce() {
        String padding = "/*" + "x".repeat(100_000) + "*/";
        twin.run(IntStream.range(0, 20)
                .mapToObj(i -> "CREATE TABLE t" + i + " ();")
                .collect(joining("", padding, "")));

        assertThat(twin.value("SELECT count(*) FROM gemel.event WHERE length(payload) > 100000"))
                .isEqualTo("1");
        assertThat(twin.statements()).hasSize(20).endsWith("CREATE TABLE t19 ()");
    }

    @Test
    void reloadsOnlyWhatCannotBeRecomputed() {
        twin.run("CREATE TABLE t (id int PRIMARY KEY, n text); INSERT INTO t SELECT generate_series(1, 20000), '7'");
        twin.drain();
        twin.run(
                "ALTER TABLE t ADD at timestamptz DEFAULT now()",
                "VACUUM FULL t",
                "ALTER TABLE t ALTER id TYPE bigint, ALTER n TYPE numeric(5, 1) USING n::numeric(5, 1)",
                "ALTER TABLE t ADD twice int GENERATED ALWAYS AS (id * 2) STORED");
        assertThat(twin.drain()).hasSize(3);

        twin.run("ALTER TABLE t ALTER n TYPE float8 USING n + random()");
        assertThat(twin.value(
                        "SELECT count(*) > 1 AND max(length(payload)) < 1e6 FROM gemel.event WHERE kind = 'rows'"))
                .isEqualTo("t");
        List<Change> changes = twin.drain();
        assertThat(changes).hasSize(20001);
        assertThat(((Change.SchemaChange) changes.get(0)).reloaded())
                .containsExactly(new Table(new TableName("public", "t"), List.of("id", "n", "at"), List.of(0)));
    }

    @Test
    void adoptsATableThatEscaped() {
        twin.run("EXPLAIN ANALYZE CREATE TABLE stray AS SELECT 1 AS n, NULL AS m");
        assertThat(twin.value("SELECT problem FROM gemel.defects()")).contains("public.stray is not armed");

        assertThat(twin.value("SELECT gemel.adopt_strays()")).isEqualTo("1");

        assertThat(twin.value("SELECT problem FROM gemel.defects()")).isNull();
        List<Change> changes = twin.drain();
        assertThat(((Change.SchemaChange) changes.get(0)).statement())
                .isEqualTo("CREATE TABLE public.stray (n integer, m text)");
        assertThat(((Change.Load) changes.get(1)).row()).isEqualTo(Row.of("1", null));
    }

    @Test
    void hidesPasswords() {
        twin.run(
                "CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w OPTIONS (host 'h', api_key 'hunter2')");
        twin.run("CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS (\"user\" 'me', password $$hunter2$$)");

        List<Change.SchemaChange> changes = twin.schemaChanges();
        assertThat(changes).hasSize(3).noneMatch(change -> change.statement().contains("hunter2"));
        twin.session.execute("DELETE FROM gemel.ddl");
        assertThatThrownBy(() -> twin.replay(changes.get(2), true))
                .hasMessageContaining("already exists")
                .hasNoCause()
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aFaultInTheTriggerBlocksReplicationAndNotTheUser() {
        twin.session.execute("ALTER TABLE gemel.armed ADD CHECK (false)");

        twin.run("CREATE TABLE t (id int)");

        Change.SchemaChange change = twin.schemaChanges().get(0);
        assertThatThrownBy(() -> twin.replay(change, true))
                .hasMessageContainingAll("CREATE TABLE t (id int)", "trigger failed", "armed_check");
    }

    @Test
    void leavesLastvalAlone() {
        assertThat(twin.value(
                        "CREATE SEQUENCE s CYCLE; SELECT nextval('s'); CREATE TABLE t (id serial); SELECT lastval()"))
                .isEqualTo("1");
    }
}
