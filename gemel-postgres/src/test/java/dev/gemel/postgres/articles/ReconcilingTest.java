package dev.gemel.postgres.articles;

import static dev.gemel.postgres.articles.Pair.article;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.postgres.connect.Sql;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReconcilingTest {
    @ParameterizedTest
    @CsvSource({"14, 18, true", "18, 14, false"})
    void followsAMigration(int from, int to, boolean copiedFirst) {
        try (Pair pair = new Pair(from, to, article("s*.*", null))) {
            pair.publisher.execute(Sql.resource(Pair.class, "everything.sql"));
            if (copiedFirst) {
                pair.copy();
            } else {
                pair.resume();
            }
            assertAlike(pair, "at first");
            for (String step : Sql.resource(Pair.class, "migration.sql").split("\n\n", -1)) {
                pair.run(step);
                assertThat(pair.tables(false)).as(step).isEmpty();
                assertAlike(pair, step);
            }
            assertThat(pair.tables(true)).containsExactly("s \"odd\"; --.t'; DROP");
        }
    }

    private static void assertAlike(Pair pair, String when) {
        List<String> published = pair.outline(pair.publisher);
        List<String> received = pair.outline(pair.subscriber);
        assertThat(Stream.concat(
                        published.stream()
                                .filter(line -> !received.contains(line))
                                .map(line -> "missing: " + line),
                        received.stream()
                                .filter(line -> !published.contains(line))
                                .map(line -> "surplus: " + line)))
                .as(when)
                .isEmpty();
    }

    @Test
    void sendsNothingThatIsFilteredOut() {
        try (Pair pair = new Pair(
                17, 17, article("s.*", null), article("s.customer", "region = 'eu'", "id", "name", "loud", "note"))) {
            pair.publisher.execute("""
                    CREATE SCHEMA s;
                    CREATE TYPE s.secret_kind AS ENUM ('secret');
                    CREATE TABLE public.secret_table (id int PRIMARY KEY);
                    CREATE TABLE s.customer (id int PRIMARY KEY, name text, region text, secret text DEFAULT 'secret', secret_id serial,
                        secret_kind s.secret_kind, loud text GENERATED ALWAYS AS (upper(secret)) STORED, CHECK (secret <> name));
                    CREATE TABLE s.sale (id int PRIMARY KEY, customer int REFERENCES s.customer, other int CONSTRAINT secret_key REFERENCES public.secret_table);
                    CREATE POLICY limited ON s.customer AS RESTRICTIVE USING (secret IS NULL)""");
            pair.copy();
            pair.run("""
                    ALTER TABLE s.customer ADD secret_more text DEFAULT 'secret', ADD note text DEFAULT 'open';
                    CREATE INDEX secret_index ON s.customer (name) INCLUDE (secret);
                    COMMENT ON INDEX s.secret_index IS 'secret';
                    COMMENT ON COLUMN s.customer.secret IS 'secret';
                    GRANT SELECT (name, secret) ON s.customer TO article_reader;
                    CREATE VIEW s.secret_view AS SELECT secret FROM s.customer;
                    CREATE VIEW s.secret_join AS SELECT id FROM s.sale JOIN public.secret_table USING (id);
                    CREATE VIEW s.names AS SELECT name FROM s.customer;
                    CREATE FUNCTION s.tidy() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.secret := 1; RETURN NEW; END';
                    CREATE TRIGGER tidy BEFORE INSERT ON s.customer FOR EACH ROW EXECUTE FUNCTION s.tidy();
                    CREATE FUNCTION s.peek() RETURNS int LANGUAGE sql AS 'SELECT id FROM secret_table';
                    ALTER TABLE s.sale ALTER other SET DEFAULT s.peek();
                    ALTER TABLE s.customer RENAME secret TO secret_renamed;
                    CREATE TABLE public.secret_parent (id int) PARTITION BY LIST (id);
                    CREATE TABLE s.slice PARTITION OF public.secret_parent DEFAULT;
                    ALTER TABLE s.sale RENAME TO sold;
                    ALTER TABLE s.sold SET SCHEMA public;
                    ALTER TABLE public.sold RENAME TO secret_sale""");

            assertThat(pair.outline(pair.subscriber))
                    .anyMatch(line -> line.startsWith("s.customer note text"))
                    .anyMatch(line -> line.startsWith("s.names v"))
                    .anyMatch(line -> line.equals("s.customer limited f {-} false"))
                    .noneMatch(line -> line.contains("secret") || line.contains("loud") || line.contains("FOREIGN"));
            assertThat(pair.subscriber.column("SELECT entry::text FROM gemel.article_object"))
                    .noneMatch(entry -> entry.contains("secret"));
            assertThat(pair.tables(true)).containsExactly("s.customer", "s.slice");

            assertThatThrownBy(() -> pair.run("ALTER TABLE s.customer RENAME region TO secret_region"))
                    .hasMessageContainingAll("\"region\"", "renamed", "row filter")
                    .hasMessageNotContaining("secret");
            pair.publisher.execute("ALTER TABLE s.customer RENAME secret_region TO region");
            pair.skip();
            assertThatThrownBy(() -> pair.run("ALTER TABLE s.customer RENAME note TO remark"))
                    .hasMessageContainingAll("\"note\"", "lists it");

            pair.publish(article("s.*", null), article("s.customer", "region = 'eu'", "id", "remark"));
            pair.resume();
            assertThat(pair.tables(false)).containsExactly("s.customer");
            pair.copy();
            assertThat(
                            pair.subscriber.column(
                                    "SELECT attname FROM pg_attribute WHERE attrelid = 's.customer'::regclass AND attnum > 0 AND NOT attisdropped"))
                    .containsExactly("id", "remark");
            pair.run("ALTER TABLE s.customer DROP remark; ALTER TABLE s.customer ALTER region TYPE char(2)");
            assertThat(pair.tables(false)).containsExactly("s.customer");
        }
    }

    @Test
    void followsNamesAndLeavesTheSubscriberItsOwn() {
        try (Pair pair = new Pair(18, 18, article("public.live", null), article("public.log_*", null))) {
            pair.publisher.execute(
                    "CREATE TABLE live (id int PRIMARY KEY, at timestamp); CREATE TABLE log_1 (id int); CREATE TABLE other (id int)");
            pair.copy();
            pair.subscriber.execute("""
                    INSERT INTO live VALUES (1, '2024-06-01 12:00');
                    CREATE INDEX mine ON live (at); GRANT SELECT ON live TO article_reader; ALTER TABLE live ADD own int;
                    CREATE TABLE log_own ()""");

            pair.run(
                    "SET timezone = 'Europe/Warsaw'; ALTER TABLE live ALTER at TYPE timestamptz; ALTER TABLE live ADD born timestamptz DEFAULT now()");
            assertThat(
                            pair.subscriber.value(
                                    "SELECT at = '2024-06-01 10:00Z' AND own IS NULL AND to_regclass('mine') IS NOT NULL AND has_table_privilege('article_reader', 'live', 'SELECT') FROM live"))
                    .isEqualTo("t");
            assertThat(pair.subscriber.value("SELECT ARRAY[born] FROM live"))
                    .isEqualTo(pair.publisher.value("SELECT attmissingval FROM pg_attribute WHERE attname = 'born'"));

            pair.run(
                    "ALTER TABLE live RENAME TO retired; ALTER TABLE other RENAME TO live; ALTER TABLE log_1 RENAME TO archive");
            assertThat(pair.tables(true)).containsExactly("public.live", "public.retired");
            assertThat(pair.publisher.column("SELECT name FROM gemel.armed ORDER BY 1"))
                    .containsExactly("live", "retired");
            pair.run("CREATE TABLE log_1 (other text)");
            assertThat(pair.subscriber.value("SELECT count(other) FROM log_1")).isEqualTo("0");

            assertThatThrownBy(() -> pair.run("CREATE TABLE log_own (id int)"))
                    .hasMessageContaining("an object of its own where the published table public.log_own");
            pair.subscriber.execute("DROP TABLE log_own");
            pair.resume();
            assertThatThrownBy(() -> pair.run("ALTER TABLE live SET UNLOGGED"))
                    .hasMessageContaining("no longer in the publisher's log");
        }
    }

    @Test
    void runsAnOwnersCodeWithItsRightsAlone() {
        try (Pair pair = new Pair(14, 14, article("s.t", null))) {
            pair.run(
                    "CREATE SCHEMA s AUTHORIZATION article_owner; SET ROLE article_owner; CREATE TABLE s.t (id int PRIMARY KEY)");
            pair.subscriber.execute("INSERT INTO s.t VALUES (1)");
            pair.run("""
                    SET ROLE article_owner;
                    CREATE FUNCTION s.who(int) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT current_user::text';
                    ALTER TABLE s.t ADD who text GENERATED ALWAYS AS (s.who(id)) STORED, ADD CHECK (s.who(id) = 'article_owner')""");
            assertThat(pair.subscriber.value("SELECT who FROM s.t")).isEqualTo("article_owner");
        }
    }
}
