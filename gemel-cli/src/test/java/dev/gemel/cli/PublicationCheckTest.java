package dev.gemel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import dev.gemel.testkit.Outcome;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PublicationCheckTest {
    private static final String INSTALLED = "SELECT count(*) FROM pg_namespace WHERE nspname = 'gemel'";

    @Test
    void everyFaultIsNamedByItsLineBeforeAnythingChanges() {
        try (Publications rig = Publications.with("shop", "reports").config("""
                publications:
                  sales:
                    publisher: shop
                    articles:
                      - public.Fine
                      - {table: public.a, where: "regoin = 'eu'"}
                      - {table: public.b, where: "made > now()"}
                      - {table: public.c, where: "true) OR (true"}
                      - {table: public.d, where: "twice > 2"}
                      - {table: public.e, columns: [id, nope]}
                      - {table: public.f, columns: [region]}
                      - {table: public.g, where: "id IN (SELECT 1)"}
                      - {table: public.fine, where: "fine.region = ');' -- only these"}
                      - public.taken
                      - {table: public.h, where: "public.is_eu(region)"}
                      - {table: public.i, where: "mail IN ('a@x', 'b@x')"}
                      - {table: public.j, columns: [id, size]}
                  other:
                    publisher: shop
                    articles: [public.fin*]
                subscriptions:
                  one: {publication: sales, subscriber: reports}
                  two: {publication: other, subscriber: reports}
                """).create()) {
            rig.node("shop").execute("""
                    CREATE EXTENSION citext; CREATE TABLE i (mail citext); CREATE FUNCTION eu() RETURNS text RETURN 'eu';
                    CREATE TABLE j (id int PRIMARY KEY, hidden text, size int GENERATED ALWAYS AS (length(hidden)) STORED);
                    CREATE FUNCTION is_eu(text) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1 = eu(); END'""");
            for (String table : List.of("a", "b", "c", "d", "e", "f", "g", "h", "fine", "taken")) {
                rig.node("shop")
                        .execute(
                                "CREATE TABLE " + table
                                        + " (id int PRIMARY KEY, region text, made timestamptz, twice int GENERATED ALWAYS AS (id * 2) STORED)");
            }
            rig.node("reports")
                    .execute("CREATE TABLE taken AS SELECT 1 AS id; CREATE TABLE unrelated AS SELECT 1 AS id");

            Outcome checked = rig.gemel("check");

            assertThat(checked.exitCode()).isEqualTo(2);
            assertThat(checked.out())
                    .containsPattern("gemel.yaml:5: .*no table public.Fine")
                    .contains("Did you mean public.fine?")
                    .containsPattern("gemel.yaml:6: .*does not compile.*regoin")
                    .containsPattern("gemel.yaml:7: .*not immutable")
                    .containsPattern("gemel.yaml:8: .*not one expression")
                    .containsPattern("gemel.yaml:9: .*generated column twice")
                    .containsPattern("gemel.yaml:10: .*no column nope")
                    .containsPattern("gemel.yaml:11: .*lacks its key column id")
                    .containsPattern("gemel.yaml:12: .*not immutable")
                    .containsPattern("gemel.yaml:15: .*function eu\\(\\) does not exist")
                    .containsPattern("gemel.yaml:16: .*mail by the operators of its own type")
                    .containsPattern("gemel.yaml:17: .*size of public.j is generated from hidden")
                    .containsPattern("gemel.yaml:20: .*one and two would both write")
                    .contains("table public.taken has rows", "13 obstacles")
                    .doesNotContain("unrelated");
            assertThat(rig.gemel("run").exitCode()).isEqualTo(2);
            assertThat(rig.node("shop").value(INSTALLED)).isEqualTo("0");
            assertThat(rig.node("reports").value(INSTALLED)).isEqualTo("0");
        }
    }

    @Test
    void hiddenLoopsExcludedTablesAndOtherDataAreRefused() {
        try (Publications rig = Publications.with("east", "west", "reports").create()) {
            rig.node("east").execute("CREATE TABLE cache (id int PRIMARY KEY)");
            rig.node("reports").execute("CREATE TABLE own (id int)");
            String whole = """
                    publications: {all: {publisher: east}}
                    subscriptions: {copy: {publication: all, subscriber: reports}}
                    """;
            rig.configure(whole);
            assertThat(rig.gemel("check").out()).contains("reports is not empty", "gemel reinit copy");
            assertThat(rig.gemel("check", "--sql").out())
                    .contains("CREATE SCHEMA gemel", "pg_create_logical_replication_slot");

            rig.configure(
                    "gemel.yaml", whole, Map.of("reports", rig.node("east").url()));
            assertThat(rig.gemel("check").out()).contains("one and the same database");

            rig.configure("""
                    twins: {nodes: [east, west], exclude: [public.cache]}
                    publications: {some: {publisher: west, articles: [public.cache]}}
                    subscriptions: {copy: {publication: some, subscriber: reports}}
                    """);
            assertThat(rig.gemel("check").out())
                    .containsPattern("gemel.yaml:2: .*twins.exclude")
                    .contains("1 obstacle");
        }
    }
}
