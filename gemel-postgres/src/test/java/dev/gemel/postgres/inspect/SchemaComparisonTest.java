package dev.gemel.postgres.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.engine.Inspector;
import dev.gemel.core.verify.Comparison;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import dev.gemel.testkit.Programs;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaComparisonTest {
    private static final String EVERYTHING = Sql.resource(SchemaComparisonTest.class, "everything.sql");
    private static Database original;
    private static Database twin;

    @BeforeAll
    static void createEverything() {
        original = withRole(18);
        original.execute(EVERYTHING);
        twin = withRole(18);
        twin.execute(EVERYTHING);
    }

    @AfterAll
    static void drop() {
        original.close();
        twin.close();
    }

    @Test
    void versionsAgree() {
        for (int major : List.of(14, 17)) {
            try (Database other = withRole(major)) {
                other.execute(EVERYTHING);
                assertThat(differences(original, other)).as("version %d", major).isEmpty();
            }
        }
    }

    @Test
    void aRestoredDumpAgrees() throws Exception {
        Process dump = new ProcessBuilder(Programs.require("pg_dump", 18).toString(), "-s", original.url()).start();
        String script = new String(dump.getInputStream().readAllBytes(), UTF_8);
        assertThat(dump.waitFor()).isZero();
        Path psql = Programs.require("psql", 18);
        try (Database copy = withRole(18)) {
            Process restore = new ProcessBuilder(psql.toString(), "-Xq", copy.url())
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try (OutputStream input = restore.getOutputStream()) {
                input.write(script.getBytes(UTF_8));
            }
            assertThat(restore.waitFor()).isZero();
            assertThat(differences(original, copy)).isEmpty();
        }
    }

    @Test
    void whatGemelInstallsIsNoDifference() {
        try (Database armed = withRole(18)) {
            armed.execute(EVERYTHING);
            Nodes.install(armed, 1);
            assertThat(differences(original, armed)).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            CREATE TABLE shop.extra (id int PRIMARY KEY)                   | table shop.extra is only on b
            ALTER TABLE shop.refund ADD note text                          | table column shop.refund.note is only on b
            ALTER TABLE shop.refund ALTER day SET NOT NULL                 | table column shop.refund.day differs
            ALTER TABLE shop.refund ALTER sale TYPE int                    | table column shop.refund.sale differs
            ALTER TABLE ONLY shop.customer ALTER kind SET DEFAULT 'old'    | table column shop.customer.kind differs
            ALTER TABLE shop.refund OWNER TO inspected                     | table shop.refund differs
            REVOKE SELECT ON shop.refund FROM inspected                    | table shop.refund differs
            REVOKE UPDATE (age) ON shop.customer FROM inspected            | table column shop.customer.age differs
            ALTER TABLE shop.refund ADD CONSTRAINT sane CHECK (sale > 0)   | table constraint sane on shop.refund
            DROP INDEX shop.by_kind                                        | index shop.by_kind is only on a
            ALTER SEQUENCE shop.pool INCREMENT 20                          | sequence shop.pool differs
            ALTER TYPE shop.mood ADD VALUE 'glad'                          | type shop.mood differs
            ALTER DOMAIN shop.code DROP NOT NULL                           | type shop.code differs
            ALTER FUNCTION shop.touch SECURITY DEFINER                     | function shop.touch() differs
            DROP PROCEDURE shop.nothing                                    | procedure shop.nothing(integer) is only on a
            ALTER TABLE shop.customer DISABLE TRIGGER touch                | trigger touch on shop.customer differs
            ALTER POLICY own ON shop.customer USING (kind IN ('new', 'x')) | policy own on shop.customer differs
            DROP RULE keep ON shop.young                                   | rule keep on shop.young is only on a
            COMMENT ON VIEW shop.young IS 'few'                            | view shop.young differs
            CREATE OR REPLACE VIEW shop.labels AS SELECT 'x' AS label, NULL AS nothing | view shop.labels differs
            CREATE EXTENSION hstore                                        | extension hstore is only on b
            REVOKE USAGE ON SCHEMA shop FROM inspected                     | schema shop differs
            ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT INSERT ON TABLES TO inspected | default acl
            ALTER SERVER far OPTIONS (SET password 'hush hush')            | server far differs
            """)
    void aChangeIsNamedOnce(String change, String expected) {
        Session session = Nodes.connector("b", twin).open("test");
        try (Inspector a = Nodes.inspector("a", original);
                Inspector b = new PostgresInspector(session)) {
            session.begin();
            session.execute("SET LOCAL search_path = public; " + change + "; RESET search_path");
            assertThat(Comparison.schemaDifferences(a, b))
                    .singleElement()
                    .asString()
                    .startsWith(expected)
                    .doesNotContain("hush");
        }
    }

    private static List<String> differences(Database first, Database second) {
        try (Inspector a = Nodes.inspector("a", first);
                Inspector b = Nodes.inspector("b", second)) {
            return Comparison.schemaDifferences(a, b);
        }
    }

    private static Database withRole(int major) {
        Database database = PostgresServer.shared(major).newDatabase();
        Nodes.createRole(database);
        return database;
    }
}
