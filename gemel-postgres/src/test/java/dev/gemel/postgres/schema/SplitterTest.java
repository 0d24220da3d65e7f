package dev.gemel.postgres.schema;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class SplitterTest {
    @Property(seed = "1")
    void givesBackTheStatementsThatWereJoined(
            @ForAll("statements") List<String> statements, @ForAll("gaps") String gap) {
        String script = gap + String.join(gap + ";" + gap + ";", statements) + gap;

        assertThat(Splitter.split(script, true)).isEqualTo(statements);
    }

    @Property(seed = "2")
    void findsTheQueryInACallStack(@ForAll("statements") List<String> statements, @ForAll("gaps") String gap) {
        String query = String.join(";", statements) + gap;
        String stack = "SQL statement \"" + query + "\"\nPL/pgSQL function f() line 3 at EXECUTE\n"
                + "SQL statement \"SELECT f()\"\nPL/pgSQL function inline_code_block line 1 at PERFORM";

        assertThat(CallStack.innermostQuery(stack, true)).contains(query);
    }

    @Property(seed = "3")
    void takesAnyTextApartWithoutInventingAny(@ForAll("noise") String text, @ForAll boolean conforming) {
        int from = 0;
        for (String statement : Splitter.split(text, conforming)) {
            assertThat(text.indexOf(statement, from)).isNotNegative();
            from = text.indexOf(statement, from) + statement.length();
        }
    }

    @Test
    void backslashesEscapeInAllStringsUnlessTheyConform() {
        assertThat(Splitter.split("SELECT '\\'; SELECT ''", true)).hasSize(2);
        assertThat(Splitter.split("SELECT '\\'; SELECT '", false)).hasSize(1);
    }

    @Test
    void beginAndEndOutsideABodyAreStatements() {
        assertThat(Splitter.split("BEGIN; SELECT begin atomic FROM t; CREATE FUNCTION f() RETURN 1; END", true))
                .hasSize(4);
    }

    @Provide
    Arbitrary<String> noise() {
        return Arbitraries.of(
                        ";",
                        "'",
                        "\"",
                        "\\",
                        "$",
                        "$$",
                        "$a",
                        "--",
                        "/*",
                        "*/",
                        "(",
                        ")",
                        "\n",
                        " ",
                        "e",
                        "ż",
                        " end ",
                        " begin atomic ",
                        "\"\nPL/pgSQL function f() line 1 at EXECUTE\n")
                .list()
                .ofMaxSize(8)
                .map(parts -> String.join("", parts));
    }

    @Provide
    Arbitrary<String> gaps() {
        return Arbitraries.of("", " ", "\r\n", "-- it's; \"so\"\n", "/* ; /* ' */ $$ */", "/**/");
    }

    @Provide
    Arbitrary<List<String>> statements() {
        Arbitrary<String> value = Arbitraries.oneOf(
                noise().map(text -> "'" + text.replace("'", "''") + "'"),
                noise().map(text -> "E'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"),
                noise().map(text -> "E'a' -- ;\n '" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"),
                noise().map(text -> "$tag$" + text + "$tag$"),
                noise().map(text -> "\"x" + text.replace("PL/", "").replace("\"", "\"\"") + "\""),
                Arbitraries.of("a$$b", "$1", "date'\\'", "1 AS end", "CASE WHEN true THEN 1 END", "t.case"));
        Arbitrary<String> shape = Arbitraries.of(
                "SELECT %s, %s",
                "CREATE RULE r AS ON INSERT TO t DO (SELECT %s; SELECT %s)",
                "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT %s; SELECT %s; END",
                "create or replace procedure p(a text = %s, b text = %s) begin atomic end");
        return Combinators.combine(shape, value, value)
                .as((format, first, second) -> String.format(format, first, second))
                .list()
                .ofMaxSize(5);
    }
}
