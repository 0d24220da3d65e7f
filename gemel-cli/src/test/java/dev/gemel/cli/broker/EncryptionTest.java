package dev.gemel.cli.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import dev.gemel.core.change.Position;
import dev.gemel.core.store.ChangeLog;
import dev.gemel.store.sqlite.SqliteStore;
import dev.gemel.testkit.Outcome;
import dev.gemel.testkit.PostgresServer;
import dev.gemel.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EncryptionTest {
    private static final String TWINS = "twins: {nodes: [east, west]}\ndistributor: {retention: {min: 1h}}";

    @Test
    void anEncryptedDialogNeedsTlsAndStaysOutOfTheStore() throws IOException {
        try (Publications rig = Publications.with("east", "west")
                .ownServer("east")
                .config(TWINS)
                .create()) {
            offerTls(rig);
            // Both nodes are in the server that has TLS.
            var second = rig.node("east").server().newDatabase();
            rig.configure("gemel.yaml", TWINS, Map.of("west", second.url() + "?sslmode=disable"));
            rig.sync();
            try (Desk east = new Desk(rig.node("east"));
                    Desk west = new Desk(second)) {
                east.services("from");
                west.services("to");
                String handle = east.value("SELECT gemel.begin_dialog('from', 'to', encrypted => true)");
                east.send(handle, "confidential 1");
                east.run("SELECT gemel.create_route('to', 'to', 'west')");
                rig.eventually(() -> assertThat(east.reasons("to"))
                        .containsExactly("the dialog is encrypted, and the link has no TLS"));
                east.refuses("GB015", "SELECT gemel.send('%s')", handle);

                rig.configure("gemel.yaml", TWINS, Map.of("west", second.url() + "?sslmode=require"));
                rig.restart();
                rig.eventually(() -> assertThat(west.peek("to")).containsExactly("confidential 1"));
                rig.eventually(() -> assertThat(east.value("SELECT bool_and(has_tls) FROM gemel.broker_nodes"))
                        .isEqualTo("t"));
                east.send(handle, "confidential 2");
                east.dialog("from", "to", "postcard");
                rig.sync();
                assertThat(west.peek("to")).containsExactlyInAnyOrder("confidential 1", "confidential 2", "postcard");
            }
            assertThat(stored(rig)).contains(hex("postcard")).doesNotContain("confidential", hex("confidential"));
        }
    }

    private static void offerTls(Publications rig) throws IOException {
        String openssl = Programs.require("openssl", 3)
                + " req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost"
                + " -keyout server.key -out server.crt";
        Outcome.of(
                        new ProcessBuilder(openssl.split(" ", -1))
                                .directory(rig.folder().toFile()),
                        "")
                .output();
        PostgresServer server = rig.node("east").server();
        server.writeFile("server.crt", Files.readString(rig.folder().resolve("server.crt")));
        server.writeFile("server.key", Files.readString(rig.folder().resolve("server.key")));
        server.configure("ssl=on");
        server.restart();
    }

    private static String hex(String text) {
        return HexFormat.of().formatHex(text.getBytes(UTF_8));
    }

    private static String stored(Publications rig) {
        StringBuilder all = new StringBuilder();
        try (ChangeLog log = new SqliteStore(rig.folder().resolve("gemel-data"), rig.clock()).open("east")) {
            for (var segment = log.firstAfter(Position.NONE);
                    segment.isPresent();
                    segment = log.next(segment.get().number(), Duration.ZERO)) {
                all.append(new String(segment.get().content(), UTF_8));
            }
        }
        return all.toString();
    }
}
