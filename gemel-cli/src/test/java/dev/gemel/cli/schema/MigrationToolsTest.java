package dev.gemel.cli.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Database;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import liquibase.Liquibase;
import liquibase.Scope;
import liquibase.database.jvm.JdbcConnection;
import liquibase.logging.core.NoOpLogService;
import liquibase.resource.ClassLoaderResourceAccessor;
import liquibase.ui.LoggerUIService;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each tool starts on one twin and goes on with the other, whose history table must have followed too. */
class MigrationToolsTest {
    private static Twins twins;

    @Entity(name = "book")
    static class FirstBook {
        @Id
        @GeneratedValue
        Long id;

        String title = "first";
    }

    @Entity(name = "book")
    static class SecondBook {
        @Id
        @GeneratedValue
        Long id;

        @Column(length = 500)
        String title = "second";

        @Column(unique = true)
        String isbn = "0";

        @ElementCollection
        List<String> tags = new ArrayList<>(List.of("x", "x"));
    }

    @BeforeAll
    static void connect() {
        twins = Twins.create();
        twins.connect();
    }

    @AfterAll
    static void close() {
        if (twins != null) {
            twins.close();
        }
    }

    private static String jdbcUrl(Database node) {
        return "jdbc:postgresql://127.0.0.1:" + node.server().port() + "/" + node.name() + "?user=postgres";
    }

    @Test
    void flyway() {
        flyway(twins.a()).target("1").load().migrate();
        twins.sync();
        assertThat(flyway(twins.b()).load().migrate().migrationsExecuted).isEqualTo(3);

        twins.assertIdentical();
        assertThat(flyway(twins.a()).load().migrate().migrationsExecuted).isZero();
        assertThat(twins.a().value("SELECT count(DISTINCT token) FROM flown.account"))
                .isEqualTo("2");

        flyway(twins.a()).cleanDisabled(false).load().clean();
        twins.assertIdentical();
    }

    private static FluentConfiguration flyway(Database node) {
        return Flyway.configure()
                .configuration(Map.of("flyway.postgresql.transactional.lock", "false"))
                .dataSource(jdbcUrl(node), "postgres", "")
                .schemas("flown")
                .locations("classpath:migrations/flyway");
    }

    @Test
    void liquibase() throws Exception {
        System.setProperty("liquibase.analytics.enabled", "false");
        Map<String, Object> silent =
                Map.of(Scope.Attr.logService.name(), new NoOpLogService(), Scope.Attr.ui.name(), new LoggerUIService());
        Scope.child(silent, () -> {
            try (Liquibase first = liquibase(twins.b())) {
                first.update(1, "");
            }
            twins.sync();
            try (Liquibase second = liquibase(twins.a())) {
                second.update("");
            }
        });

        twins.assertIdentical();
        assertThat(twins.b().value("SELECT (TABLE state) || count(*) FROM adult"))
                .isEqualTo("NY1");
    }

    private static Liquibase liquibase(Database node) throws Exception {
        return new Liquibase(
                "migrations/liquibase.yaml", new ClassLoaderResourceAccessor(), new JdbcConnection(node.connect()));
    }

    @Test
    void hibernate() {
        updateAndSave(twins.a(), new FirstBook());
        twins.sync();
        updateAndSave(twins.b(), new SecondBook());

        twins.assertIdentical();
        assertThat(twins.a().column("SELECT title FROM book")).containsExactlyInAnyOrder("first", "second");
        assertThat(twins.a().column("SELECT tags FROM book_tags")).containsExactly("x", "x");
    }

    private static void updateAndSave(Database node, Object entity) {
        try (SessionFactory factory = new Configuration()
                .addAnnotatedClass(entity.getClass())
                .setProperty("hibernate.connection.url", jdbcUrl(node))
                .setProperty("hibernate.hbm2ddl.auto", "update")
                .setProperty("hibernate.hbm2ddl.halt_on_error", "true")
                .buildSessionFactory()) {
            factory.inTransaction(session -> session.persist(entity));
        }
    }
}
