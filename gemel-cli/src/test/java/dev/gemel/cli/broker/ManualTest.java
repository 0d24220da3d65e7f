package dev.gemel.cli.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Publications;
import dev.gemel.testkit.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The example of docs/broker.md, on servers with no special settings, and then their further life. */
class ManualTest {
    private static final Pattern STEP = Pattern.compile("```sql\n-- on ([a-z ]+)\n(.*?)```", Pattern.DOTALL);

    @Test
    void anOrdinaryRoleGetsItsInvoiceAndRemovalSaysWhatGoes() throws IOException {
        try (Publications rig = Publications.with("east", "west")
                        .ownServer("west", "wal_level=replica", "track_commit_timestamp=off")
                        .create();
                Desk east = new Desk(rig.node("east"));
                Desk west = new Desk(rig.node("west"))) {
            rig.succeed("check");
            rig.sync();
            assertThat(rig.succeed("status")).contains("east", "west", "Healthy.");
            east.run("CREATE SCHEMA app AUTHORIZATION app; SELECT gemel.grant('route', 'app')");
            west.run("CREATE SCHEMA app AUTHORIZATION app");

            Matcher step = STEP.matcher(Files.readString(Path.of("../docs/broker.md")));
            while (step.find()) {
                for (String node : step.group(1).split(" and ", -1)) {
                    try (Desk app = new Desk(rig.node(node), "app")) {
                        app.run("%s", step.group(2));
                    }
                }
            }
            assertThat(east.value("SELECT invoice::jsonb FROM app.orders")).isEqualTo("{\"due\": 30, \"order\": 1}");
            for (Desk node : List.of(east, west)) {
                rig.eventually(() -> assertThat(node.column("TABLE gemel.conversation_endpoints"))
                        .isEmpty());
            }

            rig.stop();
            east.run("SELECT gemel.send(gemel.begin_dialog('shop', 'billing', 'ordering'), 'order', '{}')");
            assertThat(east.reasons("billing")).containsExactly("`gemel run` is not at work on this node");
            west.run("CREATE VIEW peek AS TABLE gemel.messages");
            Outcome refused = rig.gemel("remove", "--yes");
            assertThat(refused.exitCode()).isNotZero();
            assertThat(refused.err()).contains("view public.peek", "nothing was changed");
            west.run("DROP VIEW peek");
            Outcome removed = rig.gemel("remove", "--yes");
            assertThat(removed.exitCode()).isZero();
            assertThat(removed.err()).contains("broker of east", "not yet delivered: 1");
            assertThat(west.value("SELECT to_regnamespace('gemel')")).isNull();
        }
    }

    @Test
    void nodesWithMessagesCanBecomeTwins() {
        try (Publications rig = Publications.with("east", "west").create();
                Desk east = new Desk(rig.node("east"));
                Desk west = new Desk(rig.node("west"))) {
            rig.sync();
            east.services("from");
            west.services("to");
            east.run("CREATE TABLE t AS SELECT 1 AS id; SELECT gemel.create_route('all', node => 'west')");
            String handle = east.dialog("from", "to", "1");
            rig.sync();
            rig.stop();
            east.send(handle, "2");
            rig.configure("twins: {nodes: [east, west]}");
            rig.sync();
            assertThat(west.receive("to")).containsExactly("1", "2");
            rig.assertSame("east", "west", "TABLE t");
        }
    }
}
