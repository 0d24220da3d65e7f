package dev.gemel.postgres.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.GemelException.Kind;
import dev.gemel.testkit.Outcome;
import dev.gemel.testkit.PostgresServer;
import dev.gemel.testkit.Programs;
import dev.gemel.testkit.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;

/** One server that wants a client certificate of the role "certified", and a SCRAM password of the role "known". */
class AuthenticationTest {
    private static final String PASSWORD = "hunter 2@/é";
    private static final String ENCODED = "hunter%202%40%2F%C3%A9";

    @TempDir
    static Path files;

    private static PostgresServer server;

    @BeforeAll
    static void startServer() throws IOException {
        Files.writeString(files.resolve("names"), "subjectAltName=DNS:localhost,IP:::1\n");
        for (String authority : List.of("ca", "stranger")) {
            openssl("req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=" + authority + " -keyout " + authority
                    + ".key -out " + authority + ".crt");
        }
        openssl("ecparam -name prime256v1 -genkey -out ec.key");
        openssl("genpkey -algorithm RSA -out rsa.key");
        issue("server", "rsa", "localhost");
        issue("rsa", "rsa", "certified");
        issue("ec", "ec", "certified");
        server = PostgresServer.start(18);
        server.database("postgres")
                .execute("CREATE ROLE certified LOGIN; CREATE ROLE known LOGIN PASSWORD '" + PASSWORD + "'");
        server.writeFile("server.crt", Files.readString(files.resolve("server.crt")));
        server.writeFile("server.key", Files.readString(files.resolve("rsa.key")));
        server.writeFile("ca.crt", Files.readString(files.resolve("ca.crt")));
        server.writeFile("pg_hba.conf", """
                hostssl all certified all cert
                host all known all scram-sha-256
                local all known scram-sha-256
                """);
        server.configure("ssl=on", "ssl_ca_file='ca.crt'", "unix_socket_directories='" + server.dataFolder() + "'");
        server.restart();
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    private static void issue(String name, String key, String subject) {
        openssl("req -new -key " + key + ".key -subj /CN=" + subject + " -out request");
        openssl("x509 -req -in request -CA ca.crt -CAkey ca.key -CAcreateserial -days 2 -extfile names -out " + name
                + ".crt");
    }

    private static void openssl(String arguments) {
        List<String> command =
                new ArrayList<>(List.of(Programs.require("openssl", 3).toString()));
        command.addAll(List.of(arguments.split(" ", -1)));
        Outcome.of(new ProcessBuilder(command).directory(files.toFile()), "").output();
    }

    /** In the parameters, a tilde stands for the folder of the certificates. */
    private static Connector connector(String credentials, String host, String parameters) {
        return PostgresConnector.of(
                "a",
                "postgresql://" + credentials + "@" + host + ":" + server.port() + "/postgres?"
                        + parameters.replace("~", files + "/"),
                Map.of("HOME", files.toString()));
    }

    private static String login(Connector connector) {
        try (Session session = connector.open("test")) {
            return session.query(
                            "SELECT user || ' ' || ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
                            row -> row.getString(1))
                    .get(0);
        }
    }

    private static void assertRefused(Connector connector, Kind kind, String words) {
        assertThatThrownBy(() -> login(connector)).isInstanceOfSatisfying(GemelException.class, e -> {
            assertThat(e.getMessage() + " " + e.remedy())
                    .contains("node a", words)
                    .doesNotContain("hunter");
            assertThat(e.kind()).isEqualTo(kind);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rsa | key.pem | pkey
            rsa | key.pem | rsa -traditional
            rsa | key.pem | rsa -traditional -aes256 -passout pass:hunter
            rsa | key.pem | rsa -traditional -des3 -passout pass:hunter
            rsa | key.pem | pkcs8 -topk8 -passout pass:hunter
            rsa | key.pem | pkcs8 -topk8 -v1 PBE-SHA1-3DES -passout pass:hunter
            rsa | key.pk8 | pkcs8 -topk8 -nocrypt -outform DER
            ec  | key.pem | ec
            ec  | key.pem | pkey
            ec  | key.pem | ec -aes128 -passout pass:hunter
            """)
    void aClientKeyWorksInEachFormat(String key, String file, String conversion) {
        openssl(conversion + " -in " + key + ".key -out " + file);
        assertThat(login(connector(
                        "certified",
                        "localhost",
                        "sslmode=verify-full&sslrootcert=~ca.crt&sslpassword=hunter&sslcert=~" + key + ".crt&sslkey=~"
                                + file)))
                .isEqualTo("certified true");
    }

    @Test
    void aBundleOfKeyAndCertificateWorks() throws IOException {
        openssl("pkcs12 -export -in ec.crt -inkey ec.key -passout pass:hunter -out both.p12");
        assertThat(login(connector("certified", "localhost", "sslkey=~both.p12&sslpassword=hunter")))
                .isEqualTo("certified true");
        Files.writeString(
                files.resolve("both.pem"),
                Files.readString(files.resolve("ec.key")) + Files.readString(files.resolve("ec.crt")));
        assertThat(login(connector("certified", "localhost", "sslkey=~both.pem&sslcert=~both.pem")))
                .isEqualTo("certified true");
    }

    @Test
    void theHomeFoldersFilesAreUsedUnasked(@TempDir Path home) throws IOException {
        Path folder = Files.createDirectory(home.resolve(".postgresql"));
        Files.copy(files.resolve("ec.crt"), folder.resolve("postgresql.crt"));
        Files.copy(files.resolve("ec.key"), folder.resolve("postgresql.key"));
        Files.copy(files.resolve("ca.crt"), folder.resolve("root.crt"));
        assertThat(login(PostgresConnector.of(
                        "a",
                        "postgres:///postgres",
                        Map.of(
                                "HOME",
                                home.toString(),
                                "PGHOST",
                                "localhost",
                                "PGPORT",
                                String.valueOf(server.port()),
                                "PGUSER",
                                "certified",
                                "PGSSLMODE",
                                "verify-full"))))
                .isEqualTo("certified true");
    }

    @Test
    void theServerIsVerifiedAsFarAsTheModeAsks() {
        String known = "known:" + ENCODED;
        assertThat(login(connector(known, "127.0.0.1", "sslmode=disable"))).isEqualTo("known false");
        assertThat(login(connector(known, "127.0.0.1", "channel_binding=require")))
                .isEqualTo("known true");
        assertThat(login(connector(known, "127.0.0.1", "sslmode=verify-ca&sslrootcert=~ca.crt")))
                .isEqualTo("known true");
        assertThat(login(connector(known, "localhost", "hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=~ca.crt")))
                .isEqualTo("known true");
        assertRefused(
                connector(known, "127.0.0.1", "sslmode=verify-full&sslrootcert=~ca.crt"),
                Kind.UNAVAILABLE,
                "could not be verified");
        assertRefused(
                connector(known, "localhost", "sslmode=require&sslrootcert=~stranger.crt"),
                Kind.UNAVAILABLE,
                "TLS failed");
        assertRefused(connector(known, "localhost", "sslrootcert=system"), Kind.UNAVAILABLE, "TLS failed");
        assertRefused(connector(known, "localhost", "sslmode=verify-ca"), Kind.USAGE, "root.crt does not exist");
    }

    @Test
    void anIpv6AddressIsVerifiedHoweverItIsSpelt() {
        String known = "known:" + ENCODED;
        String parameters = "hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=~ca.crt";
        assertThat(login(connector(known, "[::1]", parameters))).isEqualTo("known true");
        assertRefused(connector(known, "[::2]", parameters), Kind.UNAVAILABLE, "could not be verified");
    }

    @Test
    void aRevokedServerIsRefused() throws IOException {
        Files.writeString(files.resolve("index"), "");
        Files.writeString(
                files.resolve("ca.conf"),
                "[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\ncertificate=ca.crt\nprivate_key=ca.key\n");
        openssl("ca -config ca.conf -revoke server.crt");
        openssl("ca -config ca.conf -gencrl -crldays 2 -out revoked.crl");
        assertRefused(
                connector("known:" + ENCODED, "localhost", "sslmode=verify-ca&sslrootcert=~ca.crt&sslcrl=~revoked.crl"),
                Kind.UNAVAILABLE,
                "revoked");
    }

    @Test
    void badCredentialsAreExplained() {
        assertRefused(connector("known:hunter", "localhost", ""), Kind.UNAVAILABLE, "password authentication failed");
        assertRefused(connector("known", "localhost", ""), Kind.UNAVAILABLE, "PGPASSWORD");
        assertRefused(connector("certified", "localhost", ""), Kind.UNAVAILABLE, "client certificate");
        assertRefused(
                connector("certified", "localhost", "sslcert=~rsa.crt&sslkey=~rsa.crt"), Kind.USAGE, "private key");
        openssl("pkcs8 -topk8 -passout pass:other -in rsa.key -out locked.key");
        assertRefused(
                connector("certified", "localhost", "sslcert=~rsa.crt&sslkey=~locked.key&sslpassword=hunter"),
                Kind.USAGE,
                "sslpassword");
    }

    @Test
    void aUnixSocketCarriesLargeValuesAndTimesOut() {
        try (Session session =
                connector("known:" + ENCODED, "", "host=" + server.dataFolder()).open("test")) {
            String large = "é".repeat(2_000_000);
            assertThat(session.is("SELECT inet_client_addr() IS NULL")).isTrue();
            assertThat(session.query("SELECT ?", row -> row.getString(1), large)
                            .get(0)
                            .equals(large))
                    .isTrue();
            assertThat(session.<Object[]>call(c -> c.unwrap(PGConnection.class).getNotifications(20)))
                    .isNullOrEmpty();
        }
    }

    @Test
    void aHostThatIsDownIsPassedOver() {
        assertThat(login(connector("known:" + ENCODED, "127.0.0.1:" + TcpProxy.freePort() + ",127.0.0.1", "")))
                .isEqualTo("known true");
    }

    @Test
    void libpqProgramsGetInTheSameWay() throws IOException {
        openssl("pkcs8 -topk8 -passout pass:hunter -in rsa.key -out libpq.key");
        Path passwords = Files.writeString(files.resolve("passwords"), "*:*:*:known:" + PASSWORD);
        Files.setPosixFilePermissions(passwords, PosixFilePermissions.fromString("rw-------"));
        Map.of(
                        "certified",
                        "sslmode=verify-full&sslrootcert=~ca.crt&sslcert=~rsa.crt&sslkey=~libpq.key&sslpassword=hunter",
                        "known",
                        "passfile=~passwords")
                .forEach((user, parameters) -> {
                    Connector connector = connector(user, "localhost", parameters);
                    ProcessBuilder psql =
                            new ProcessBuilder(Programs.require("psql").toString(), "-XAtwc", "SELECT user");
                    psql.environment().clear();
                    psql.environment().putAll(connector.libpqEnvironment());
                    assertThat(Outcome.of(psql, "").output()).isEqualTo(user);
                    assertThat(login(connector)).startsWith(user);
                });
    }
}
