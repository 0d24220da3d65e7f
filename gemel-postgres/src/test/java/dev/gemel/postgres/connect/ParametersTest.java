package dev.gemel.postgres.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.GemelException.Kind;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParametersTest {
    @TempDir
    Path home;

    private Parameters read(String url, String... variables) {
        Map<String, String> environment = new HashMap<>(Map.of("HOME", home.toString(), "PGSYSCONFDIR", home + "/etc"));
        for (int i = 0; i < variables.length; i += 2) {
            environment.put(variables[i], variables[i + 1]);
        }
        return new Parameters("a", url, environment);
    }

    private static String summary(Parameters found) {
        return String.join(
                " ",
                found.endpoints().toString(),
                found.get("dbname"),
                found.get("user"),
                found.password(found.endpoints().get(0)).orElse("-"),
                found.get("sslmode"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            postgres://u@h/d                                        | [h:5432] d u - prefer
            postgresql://u:p%40%2F%3A+%C3%A9@h:1/d%20b              | [h:1] d b u p@/:+é prefer
            postgresql://u:p@s?s#:@h?sslmode=require                | [h:5432] u u p@s?s#: require
            postgresql://h?user=u@tenant&dbname=d&port=7            | [h:7] d u@tenant - prefer
            postgresql://u@[::1]:2,[fe80::1%25lo],h:3/d             | [[::1]:2, [fe80::1%lo]:5432, h:3] d u - prefer
            postgresql://u@%2Frun%2Fpg/d?ssl=true                   | [/run/pg:5432] d u - require
            postgresql://u@/d?host=/run/pg&application_name=x&      | [/run/pg:5432] d u - prefer
            postgresql://u@h/d?sslrootcert=system                   | [h:5432] d u - verify-full
            jdbc:postgresql://h:4/d?user=u&password=p+%26&ssl=true  | [h:4] d u p & verify-full
            jdbc:postgresql://h/d?user=u&ssl&sslmode=require&x=1    | [h:5432] d u - require
            jdbc:postgresql:d?user=u&host=h&currentSchema=s         | [h:5432] d u - prefer
            host=h dbname = 'd b' user=u password='it\\'s'          | [h:5432] d b u it's prefer
            """)
    void urlsAreReadAsTheirOwnersReadThem(String url, String meaning) {
        assertThat(summary(read(url))).isEqualTo(meaning);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgresql://u:hunter%zz@h/d",
                "postgresql://u:hunter%@h/d",
                "postgresql://u:hunter/2@h/d",
                "postgresql://u:12/hunter@h/d",
                "postgresql://u:12/x?hunter=2@h/d",
                "postgresql://u:hunter",
                "postgresql://h/d?password=a&hunter=2",
                "postgresql://h/d?password=a&hunter",
                "postgresql://u:hunter@::1/d",
                "postgresql://u:hunter@h:99999/d",
                "postgresql://u:hunter%00@h/d",
                "mysql://u:hunter@h/d",
                "postgresql://u:hunter@h/d?sslmode=yes",
                "postgresql://u:hunter@h/d?connect_timeout=soon",
                "postgresql://u:hunter@h,i/d?port=1,2,3",
                "jdbc:postgresql://h/d?password=hunter%",
                "jdbc:postgresql://h/d?password=hunter&socketFactory=x",
                "host=h password='hunter",
                "password=a hunter",
                "postgresql://u:hunter@/d?service=absent",
                "postgresql://u:hunter@%40abstract/d",
                ""
            })
    void aBadUrlIsRefusedWithoutItsPassword(String url) {
        assertThatThrownBy(() -> read(url)).isInstanceOfSatisfying(GemelException.class, e -> {
            StringWriter trace = new StringWriter();
            e.printStackTrace(new PrintWriter(trace));
            assertThat(e.kind()).isEqualTo(Kind.USAGE);
            assertThat(trace + e.remedy()).contains("node a").doesNotContain("hunter");
        });
    }

    @Test
    void aMisspeltParameterIsNamed() {
        assertThatThrownBy(() -> read("postgresql://h/d?sslmod=require")).hasMessageContaining("sslmod,");
    }

    @Test
    void theUrlBeatsTheServiceWhichBeatsTheEnvironment() throws IOException {
        Files.writeString(
                home.resolve(".pg_service.conf"),
                "[other]\nport=1\n\n[shop]\r\n# why\r\nhost=served\r\ndbname=served\r\n[next]\nuser=no\n");
        Files.writeString(
                Files.createDirectory(home.resolve("etc")).resolve("pg_service.conf"),
                "[wide]\nhost=wide\n[bad]\nhots=x\n");
        String[] variables = {
            "PGHOST", "env", "PGPORT", "9", "PGUSER", "me", "PGPASSWORD", "pw", "PGDATABASE", "db", "PGSSLMODE", "allow"
        };
        assertThat(summary(read("postgresql://", variables))).isEqualTo("[env:9] db me pw allow");
        assertThat(summary(read("postgresql:///mine?service=shop", variables)))
                .isEqualTo("[served:9] mine me pw allow");
        assertThat(read("postgresql://", "PGSERVICE", "wide").get("host")).isEqualTo("wide");
        assertThatThrownBy(() -> read("service=bad")).hasMessageContaining("pg_service.conf:4");
    }

    @Test
    void thePasswordFileIsMatchedLineByLineUnlessOthersCanReadIt() throws IOException {
        Path file = Files.writeString(
                home.resolve(".pgpass"),
                "#*:*:*:*:no\nh:1:*:*:no\r\nh:5432:d:u:a\\:b\\\\\r\n\\:\\:1:*:*:*:six\nlocalhost:*:*:*:local\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        assertThat(summary(read("postgres://u@h/d"))).contains(" a:b\\ ");
        assertThat(summary(read("postgres://u@[::1]/d"))).contains(" six ");
        assertThat(summary(read("postgres://u@/d?host=/tmp"))).contains(" local ");
        assertThat(summary(read("postgres://u@h/d", "PGPASSFILE", home + "/none")))
                .contains(" - ");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
        assertThat(summary(read("postgres://u@h/d"))).contains(" - ");
    }
}
