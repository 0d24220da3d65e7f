package dev.gemel.postgres.connect;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.testkit.PostgresServer;
import dev.gemel.testkit.Programs;
import dev.gemel.testkit.TcpProxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolerTest {
    @ParameterizedTest
    @CsvSource({"extra_float_digits, refused", "options, dropped"})
    void aPoolerIsNamedAsTheCause(String ignoredParameter, String verb, @TempDir Path folder) throws Exception {
        Path program = Programs.require("pgbouncer");
        int port = TcpProxy.freePort();
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        Path settings = Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                postgres = host=127.0.0.1 port=%d user=postgres
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                ignore_startup_parameters = %s
                %s
                """.formatted(
                        PostgresServer.shared(18).port(),
                        port,
                        ignoredParameter,
                        System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        Process pooler = new ProcessBuilder(program.toString(), "-q", settings.toString()).start();
        try {
            Connector connector =
                    PostgresConnector.of("a", "postgresql://postgres@127.0.0.1:" + port + "/postgres", Map.of());
            await().untilAsserted(() ->
                    assertThatThrownBy(() -> connector.open("test")).hasMessageContainingAll(verb, "pooler"));
        } finally {
            pooler.destroyForcibly().waitFor();
        }
    }
}
