package dev.gemel.postgres.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.error.GemelException.Kind;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresConnectorTest {
    static String show(Session session, String setting) {
        return session.query("SELECT current_setting(?)", row -> row.getString(1), setting)
                .get(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {14, 18})
    void pinnedSettingsBeatEveryDefaultAndSurviveReset(int major) {
        try (Database database = PostgresServer.shared(major).newDatabase()) {
            List<String> habits = new ArrayList<>(List.of(
                    "timezone = 'Asia/Tokyo'",
                    "datestyle = 'SQL, DMY'",
                    "intervalstyle = iso_8601",
                    "search_path = public",
                    "statement_timeout = '1min'",
                    "synchronous_commit = off",
                    "default_transaction_isolation = serializable",
                    "bytea_output = escape"));
            if (major >= 17) {
                habits.add("transaction_timeout = '1min'");
            }
            habits.forEach(
                    habit -> database.execute("ALTER ROLE app IN DATABASE " + database.name() + " SET " + habit));
            TimeZone.setDefault(TimeZone.getTimeZone("America/St_Johns"));
            Connector connector = PostgresConnector.of(
                    "a", database.url("app") + "?options=-c%20work_mem%3D7MB%20-c%20jit%3Don", Map.of());
            try (Session session = connector.open("test", Map.of("Lock_Timeout", "5s", "gemel.odd", "a b\\c"))) {
                session.execute("SET timezone = 'Europe/Rome'; SET search_path = public; RESET ALL");
                Map<String, String> wanted = new HashMap<>(Map.of(
                        "timezone",
                        "UTC",
                        "datestyle",
                        "ISO, MDY",
                        "intervalstyle",
                        "postgres",
                        "search_path",
                        "pg_catalog,pg_temp",
                        "statement_timeout",
                        "0",
                        "synchronous_commit",
                        "local",
                        "default_transaction_isolation",
                        "read committed",
                        "bytea_output",
                        "hex"));
                wanted.putAll(Map.of(
                        "work_mem",
                        "7MB",
                        "jit",
                        "off",
                        "lock_timeout",
                        "5s",
                        "gemel.odd",
                        "a b\\c",
                        "application_name",
                        "gemel test"));
                if (major >= 17) {
                    wanted.put("transaction_timeout", "0");
                }
                wanted.forEach((name, value) ->
                        assertThat(show(session, name)).as(name).isEqualTo(value));
            }
        }
    }

    @Test
    void aReplicationSessionIsPinnedToo() {
        try (Database database = PostgresServer.shared(18).newDatabase();
                Session session = PostgresConnector.of("a", database.url(), Map.of())
                        .openReplication("test", Map.of("TimeZone", "Asia/Tokyo"))) {
            assertThat(session.query("IDENTIFY_SYSTEM", row -> row.getString(4)))
                    .containsExactly(database.name());
            assertThat(show(session, "extra_float_digits")).isEqualTo("3");
            assertThat(show(session, "timezone")).isEqualTo("Asia/Tokyo");
            assertThat(show(session, "synchronous_commit")).isEqualTo("on");
        }
    }

    @Test
    void aMissingDatabaseIsNamed() {
        Connector connector = PostgresConnector.of(
                "a", PostgresServer.shared(18).database("absent").url(), Map.of());
        assertThatThrownBy(() -> connector.open("test")).isInstanceOfSatisfying(PostgresException.class, e -> {
            assertThat(e.kind()).isEqualTo(Kind.UNAVAILABLE);
            assertThat(e.getMessage()).contains("node a", connector.address(), "does not exist");
            assertThat(e.remedy()).contains("Create the database");
        });
    }
}
