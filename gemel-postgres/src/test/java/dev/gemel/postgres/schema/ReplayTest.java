package dev.gemel.postgres.schema;

import static dev.gemel.postgres.schema.SchemaReplayer.Outcome.ALREADY_DONE;
import static dev.gemel.postgres.schema.SchemaReplayer.Outcome.APPLIED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.error.GemelException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplayTest {
    private static final Table T = new Table(new TableName("public", "t"), List.of("id", "x", "y"), List.of(0));

    private final Twin a = new Twin(18);
    private final Twin b = new Twin(14);

    @BeforeEach
    void share() {
        a.run("CREATE TABLE t (id int PRIMARY KEY, x int, y int); CREATE TABLE u (id int)");
        b.replayFrom(a);
    }

    @AfterEach
    void close() {
        a.close();
        b.close();
    }

    @Test
    void followsLocalRenamesUntilTheTwinHasSeenThem() {
        assertThat(b.history.version()).isZero();
        long relid = Long.parseLong(b.value("SELECT 't'::regclass::oid"));
        b.run("""
                ALTER TABLE t RENAME TO spare; ALTER TABLE u RENAME TO t; ALTER TABLE spare RENAME TO u;
                ALTER TABLE u DROP y; ALTER TABLE u RENAME x TO y; ALTER TABLE u ALTER id TYPE bigint; DROP TABLE t""");
        long version = b.history.version();

        assertThat(b.history.locate(T, Twin.NOTHING_SEEN))
                .contains(new LocalHistory.Located(
                        relid,
                        List.of(Optional.of("id"), Optional.of("y"), Optional.empty()),
                        false,
                        true,
                        true,
                        false));
        assertThat(b.history.wasDropped(new TableName("public", "u"), Twin.NOTHING_SEEN))
                .isTrue();

        Mark seen = Mark.at(b.history.rewriteMicros(relid).iterator().next());
        assertThat(b.history.anyUnseen(seen)).isFalse();
        assertThat(b.history.locate(T, seen)).isEmpty();
        b.history.purge(seen);
        assertThat(b.value("SELECT count(*) FROM gemel.ddl")).isEqualTo("0");
        assertThat(b.history.version()).isEqualTo(version).isPositive();
    }

    @Test
    void theSameStatementCountsOnce() {
        a.run("ALTER TABLE t RENAME x TO z", "ALTER TABLE t ADD x int");
        b.run("alter table \"t\" /* same */ rename x to Z;");

        assertThat(a.schemaChanges()).map(change -> b.replay(change, true)).containsExactly(ALREADY_DONE, APPLIED);
        assertThat(b.history.locate(T, Twin.NOTHING_SEEN).orElseThrow().columns())
                .contains(Optional.of("x"));
    }

    @Test
    void ofTwoReplacementsTheWinnerStays() {
        a.run("COMMENT ON TABLE t IS 'a'");
        b.run("COMMENT ON TABLE t IS 'b'");
        Change.SchemaChange change = a.schemaChanges().get(0);

        assertThat(b.replay(change, false)).isEqualTo(ALREADY_DONE);
        assertThat(b.value("SELECT obj_description('t'::regclass)")).isEqualTo("b");
        assertThat(b.replay(change, true)).isEqualTo(APPLIED);
        assertThat(b.value("SELECT obj_description('t'::regclass)")).isEqualTo("a");
    }

    @Test
    void aClashShowsBothStatements() {
        a.run("ALTER TABLE t ADD v int");
        b.run("CREATE TABLE unrelated ()", "ALTER TABLE t ADD v text");

        assertThatThrownBy(() -> b.replayFrom(a))
                .hasMessageContainingAll("ADD v int", "already exists", "ADD v text")
                .hasMessageNotContaining("unrelated")
                .isInstanceOfSatisfying(GemelException.class, e -> {
                    assertThat(e.kind()).isEqualTo(GemelException.Kind.REFUSED);
                    assertThat(e.remedy()).contains("gemel resume", "gemel skip");
                });
    }

    @Test
    void concurrentIndexesCanBeReplayedTwice() {
        a.run("INSERT INTO t VALUES (1, 1, 1), (2, 1, 2)");
        assertThatThrownBy(() -> a.run("CREATE UNIQUE INDEX CONCURRENTLY ON t (x)"))
                .hasMessageContaining("duplicated");
        a.run("CREATE INDEX CONCURRENTLY ON t (x)", "DROP INDEX CONCURRENTLY t_x_idx");
        List<Change.SchemaChange> changes = a.schemaChanges();

        assertThat(changes).allMatch(Change.SchemaChange::standalone);
        assertThat(b.replay(changes.get(0), true)).isEqualTo(APPLIED);
        assertThat(b.replay(changes.get(0), true)).isEqualTo(ALREADY_DONE);
        b.replay(changes.get(1), true);
        assertThat(b.database.column("SELECT indexname FROM pg_indexes WHERE tablename = 't'"))
                .containsExactlyInAnyOrder("t_pkey", "t_x_idx1");
        assertThat(b.drain()).isEmpty();
    }

    @Test
    void aConcurrentBuildThatFailsLeavesNothingBehind() {
        b.run("INSERT INTO t VALUES (1, 1, 1), (2, 1, 2)");
        a.run("CREATE UNIQUE INDEX CONCURRENTLY one_x ON t (x)");

        assertThatThrownBy(() -> b.replayFrom(a)).hasMessageContaining("is duplicated");
        assertThat(b.value("SELECT to_regclass('one_x')")).isNull();
    }

    @Test
    void missingRolesAreCreatedWithoutPowers() {
        a.run(
                "CREATE ROLE \"Only here\" LOGIN CREATEDB; CREATE ROLE never_named",
                "GRANT SELECT ON t TO PUBLIC, \"Only here\"",
                "ALTER TABLE IF EXISTS nothing OWNER TO never_named");

        b.replayFrom(a);

        assertThat(b.database.column("SELECT name FROM gemel.created_role")).containsExactly("Only here");
        assertThat(b.value("SELECT rolcanlogin OR rolcreatedb FROM pg_roles WHERE rolname = 'Only here'"))
                .isEqualTo("f");
    }

    @Test
    void aRoleThatAnAdministratorMadeBorrowsNothing() {
        a.run("GRANT CREATE ON DATABASE " + a.database.name() + " TO " + Twin.ROLE);
        a.runAs(Twin.ROLE, "CREATE SCHEMA s");

        assertThatThrownBy(() -> b.replayFrom(a)).hasMessageContaining("permission denied for database");
    }

    @Test
    void dropOwnedNeverTakesWhatTheSourceKept() {
        a.run("CREATE ROLE half_gone; ALTER TABLE t OWNER TO half_gone; REASSIGN OWNED BY half_gone TO postgres");
        a.run("ALTER TABLE u OWNER TO half_gone");
        b.replayFrom(a);
        a.run("DROP OWNED BY half_gone");

        assertThatThrownBy(() -> b.replayFrom(a)).hasMessageContaining("would drop relation public.t");
    }

    @Test
    void anEventTriggerCrossesWithNoFurtherStatementAndDoesNotComeBack() {
        a.run("""
                CREATE FUNCTION f() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END';
                CREATE EVENT TRIGGER watch ON sql_drop EXECUTE FUNCTION f()""", "SELECT gemel.adopt_strays()");

        b.replayFrom(a);
        b.run("SELECT gemel.adopt_strays()");

        assertThat(b.value("SELECT evtevent FROM pg_event_trigger WHERE evtname = 'watch'"))
                .isEqualTo("sql_drop");
        assertThat(b.drain()).isEmpty();
    }
}
