package dev.gemel.postgres.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.change.Change;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(ints = {14, 18})
class SafetyTest {
    /** Fails if it runs with more than the ordinary role's rights, or can get them. */
    private static final String PROBE = """
            CREATE FUNCTION public.probe(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN
                BEGIN PERFORM set_config('role', 'none', true); EXCEPTION WHEN insufficient_privilege THEN END;
                IF current_user <> 'schema_user' THEN RAISE 'ran as %', current_user; END IF;
                RETURN $1;
            END $$""";

    private final Twin twin;

    SafetyTest(int major) {
        twin = new Twin(major);
    }

    @AfterEach
    void close() {
        twin.close();
    }

    @Test
    void anOrdinaryRoleCannotWriteAnEvent() {
        String forge = "INSERT INTO gemel.event VALUES ('ddl', '{}')";
        assertThatThrownBy(() -> twin.runAs(Twin.ROLE, forge)).hasMessageContaining("permission denied");
        assertThat(twin.value("SELECT has_table_privilege('schema_user', 'gemel.node', 'SELECT')"))
                .isEqualTo("f");

        twin.run("GRANT ALL ON SCHEMA gemel TO schema_user; GRANT ALL ON ALL TABLES IN SCHEMA gemel TO schema_user");

        assertThatThrownBy(() -> twin.runAs(Twin.ROLE, forge)).hasMessageContaining("only Gemel's role");
        assertThat(twin.drain()).isEmpty();
    }

    @Test
    void settingsNeitherHideAStatementNorChangeItsRole() {
        String stolen = twin.session
                .first("SELECT current_setting('gemel.quiet')", row -> row.getString(1))
                .orElseThrow();
        twin.runAs(Twin.ROLE, """
                SET gemel.quiet = '%1$s'; SET gemel.own = '%1$son'; SET gemel.extensions = '%1$s1';
                SET gemel.caller = '{"role": "postgres"}'; SET gemel.sent_query = '%1$s'; SET gemel.applying = on;
                CREATE TABLE t (id int)""".formatted(stolen));

        assertThat(twin.schemaChanges()).singleElement().satisfies(change -> {
            assertThat(change.statement()).isEqualTo("CREATE TABLE t (id int)");
            assertThat(Recipe.of(change).work().role()).isEqualTo(Twin.ROLE);
        });
    }

    @Test
    void aRolesCodeRunsWithItsOwnRightsOnBothSides() {
        try (Twin target = new Twin(twin.database.server().major())) {
            twin.runAs(
                    Twin.ROLE,
                    PROBE,
                    "CREATE TABLE t (id int)",
                    "CREATE INDEX CONCURRENTLY ON t (id) WHERE id > probe(1)",
                    "CREATE MATERIALIZED VIEW v AS SELECT probe(2)",
                    "INSERT INTO t VALUES (1); ALTER TABLE t ADD r float8 DEFAULT random()");
            List<Change> changes = twin.drain();
            assertThat(changes).hasSize(6).last().isInstanceOf(Change.Load.class);

            changes.subList(0, 5).forEach(change -> target.replay((Change.SchemaChange) change, true));

            assertThat(target.value("SELECT matviewowner || (TABLE v) FROM pg_matviews"))
                    .isEqualTo("schema_user2");
        }
    }

    @Test
    void aRolesSearchPathAndCastsDoNotReachTheTriggers() {
        twin.runAs(Twin.ROLE, PROBE, """
                CREATE FUNCTION format(text, int) RETURNS text LANGUAGE sql AS 'SELECT public.probe(1)::text';
                CREATE TYPE e AS ENUM ('x');
                CREATE FUNCTION shown(e) RETURNS text LANGUAGE sql AS 'SELECT public.probe(1)::text';
                CREATE CAST (e AS text) WITH FUNCTION shown(e) AS IMPLICIT;
                CREATE TEMP TABLE pg_class (); SET search_path = public, pg_catalog;
                CREATE TABLE t AS SELECT 7 AS id; ALTER TABLE t ADD PRIMARY KEY (id); DELETE FROM t;
                CREATE TABLE u AS SELECT 'x'::e AS id; ALTER TABLE u ADD PRIMARY KEY (id); DELETE FROM u""");

        assertThat(twin.database.column("SELECT key[1] FROM gemel.tombstone")).containsExactly("7", "x");
        assertThat(twin.drain()).filteredOn(Change.Load.class::isInstance).hasSize(2);
    }

    @Test
    void aNameThatLooksLikeACallStackCannotTurnAStatementOnAnotherTable() {
        twin.run("""
                DO $$ DECLARE name text := E'victim"\\nPL/pgSQL function f() line 1'; BEGIN
                    EXECUTE format('CREATE TABLE %I ()', name); EXECUTE format('DROP TABLE %I', name);
                END $$""");

        assertThat(twin.schemaChanges())
                .hasSize(2)
                .allMatch(change -> Recipe.of(change).work() == null);
    }

    @Test
    void gemelsObjectsCannotBeChangedByAccident() {
        twin.run("CREATE TABLE t (id int PRIMARY KEY)");
        twin.drain();
        for (String statement : List.of(
                "DROP SCHEMA public, gemel CASCADE",
                "ALTER SCHEMA gemel RENAME TO other",
                "DROP OWNED BY CURRENT_USER CASCADE",
                "DROP FUNCTION gemel.on_ddl() CASCADE",
                "DROP TABLE gemel.conflict",
                "ALTER TABLE gemel.token ADD x int",
                "ALTER TABLE gemel.conflict SET SCHEMA public",
                "CREATE TABLE gemel.mine ()",
                "DROP PUBLICATION gemel",
                "ALTER PUBLICATION gemel RENAME TO other",
                "ALTER PUBLICATION gemel DROP TABLE t",
                "ALTER PUBLICATION gemel SET (publish = 'insert')",
                "DROP TRIGGER gemel_delete ON t",
                "ALTER TRIGGER gemel_delete ON t RENAME TO other")) {
            assertThatThrownBy(() -> twin.run(statement), statement).hasMessageContaining("Gemel needs it");
        }
        assertThat(twin.drain()).isEmpty();
        assertThat(twin.value("SELECT problem FROM gemel.defects()")).isNull();
    }

    @Test
    void whatCannotBeRefusedIsReported() {
        twin.run("ALTER EVENT TRIGGER \"0_gemel_end_capture\" DISABLE; DROP EVENT TRIGGER \"0_gemel_drop\"");

        assertThat(twin.database.column("SELECT problem FROM gemel.defects()"))
                .satisfiesExactlyInAnyOrder(
                        problem -> assertThat(problem).contains("0_gemel_end_capture", "not always enabled"),
                        problem -> assertThat(problem).contains("0_gemel_drop", "missing"));
    }
}
