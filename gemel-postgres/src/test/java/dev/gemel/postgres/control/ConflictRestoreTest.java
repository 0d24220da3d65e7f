package dev.gemel.postgres.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.engine.ConflictLog;
import dev.gemel.core.engine.ConflictLog.Restored;
import dev.gemel.core.engine.Control;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.TwinRules;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.PostgresConnector;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import dev.gemel.postgres.install.Scripts;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ConflictRestoreTest {
    private static final TwinRules RULES = new TwinRules("a", "b", List.of(), null, List.of("public.*.total"));

    private static Database database;
    private static Control control;

    @BeforeAll
    static void install() {
        database = PostgresServer.shared(14).newDatabase();
        Connector connector = PostgresConnector.of("a", database.url(), Map.of());
        try (Session session = connector.open("test")) {
            session.inTransaction(() -> {
                Scripts.create(session);
                session.execute("INSERT INTO gemel.node (format, name, state, twin_rank) VALUES (1, 'a', 'ready', 0)");
            });
        }
        control = new PostgresControl(connector);
    }

    @AfterAll
    static void close() {
        control.close();
        database.close();
    }

    private static Restored restore(String table, String key, String losingRow) {
        database.execute(
                "INSERT INTO gemel.conflict (kind, table_schema, table_name, key, winner, loser, losing_row, detail)"
                        + " VALUES ('update_update', 'public', %s, %s, 'a', 'b', %s, '')"
                                .formatted(
                                        Sql.literal(table),
                                        Sql.literal(key),
                                        losingRow == null ? "NULL" : Sql.literal(losingRow)));
        return restoreNewest();
    }

    private static Restored restoreNewest() {
        ConflictLog log = control.console().conflictLog();
        return log.restore(log.newest(1).get(0), RULES);
    }

    @Test
    void overwritesTheWinnerAndLogsItSoThatItCanBeUndone() {
        database.execute("""
                CREATE TABLE "it's ?" (k char(3), n int GENERATED ALWAYS AS IDENTITY, v text, ok bool, total int,
                    twice int GENERATED ALWAYS AS (total * 2) STORED, PRIMARY KEY (k, n));
                INSERT INTO "it's ?" (k, v, ok, total) VALUES ('abc', NULL, true, 10), ('a', 'other', true, 0)""");
        String rows = "SELECT t::text FROM \"it's ?\" t ORDER BY n";

        assertThat(restore("it's ?", "{\"k\": \"abc\", \"n\": \"1\"}", """
                {"k": "abc", "n": "1", "v": "');--?", "ok": "f", "total": "3", "twice": "6", "dropped": "x"}""")).isEqualTo(Restored.UPDATED);
        assertThat(database.column(rows)).containsExactly("(abc,1,\"');--?\",f,10,20)", "(\"a  \",2,other,t,0,0)");
        assertThat(control.console().conflictLog().newest(2).get(1).restoredAt())
                .isNotNull();

        assertThat(restoreNewest()).isEqualTo(Restored.UPDATED);
        assertThat(database.column(rows)).startsWith("(abc,1,,t,10,20)");
    }

    @Test
    void insertsAndDeletes() {
        database.execute(
                "CREATE TABLE keyed (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY); CREATE TABLE bag (v int)");
        String row = "{\"id\": \"7\"}";

        assertThat(restore("keyed", row, row)).isEqualTo(Restored.INSERTED);
        assertThat(restore("keyed", row, row)).isEqualTo(Restored.UNCHANGED);
        assertThat(restore("keyed", row, null)).isEqualTo(Restored.DELETED);
        assertThat(database.column("TABLE keyed")).isEmpty();
        assertThat(restore("bag", "{\"v\": \"1\"}", "{\"v\": \"1\"}")).isEqualTo(Restored.INSERTED);
        assertThat(database.column("TABLE bag")).containsExactly("1");
    }

    @Test
    void saysWhatIsInTheWay() {
        database.execute("""
                CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES child DEFERRABLE INITIALLY DEFERRED, code text UNIQUE);
                INSERT INTO child VALUES (1, NULL, 'taken')""");
        Map.of(
                        "{\"id\": \"2\", \"code\": \"taken\"}", "holds that value now",
                        "{\"id\": \"2\", \"parent\": \"9\"}", "parent row first",
                        "{\"id\": \"two\"}", "no longer fits")
                .forEach((row, remedy) -> assertThatThrownBy(() -> restore("child", "{}", row))
                        .hasMessageContaining("cannot be restored to public.child")
                        .isInstanceOfSatisfying(
                                GemelException.class,
                                e -> assertThat(e.remedy()).contains(remedy)));
        assertThatThrownBy(() -> restore("gone", "{}", "{}")).hasMessageContaining("no longer exists");
        assertThat(database.column("SELECT id FROM child")).containsExactly("1");
    }

    @Test
    void triggersRunAsTheOwnerAndFindTheirTables() {
        String role = database.name() + "_owner";
        database.execute("""
                CREATE ROLE %1$s; SET ROLE %1$s;
                CREATE TABLE audit (who text);
                CREATE TABLE head (id int PRIMARY KEY);
                CREATE TABLE line (id int PRIMARY KEY, head int REFERENCES head ON DELETE CASCADE);
                INSERT INTO head VALUES (1);
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN INSERT INTO audit VALUES (current_user); RETURN NULL; END';
                CREATE TRIGGER note AFTER INSERT OR DELETE ON line FOR EACH ROW EXECUTE FUNCTION note();
                RESET ROLE""".formatted(role));

        restore("line", "{}", "{\"id\": \"1\", \"head\": \"1\"}");
        restore("head", "{\"id\": \"1\"}", null);

        assertThat(database.column("TABLE audit")).containsExactly(role, role);
    }
}
