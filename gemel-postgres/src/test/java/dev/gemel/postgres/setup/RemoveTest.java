package dev.gemel.postgres.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gemel.core.setup.CopyProgress.Phase;
import dev.gemel.postgres.connect.Locks;
import dev.gemel.postgres.connect.PostgresConnector;
import dev.gemel.postgres.connect.Session;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RemoveTest {
    private static final String TABLE = "CREATE TABLE t (id serial PRIMARY KEY); INSERT INTO t DEFAULT VALUES";

    @Test
    void tellsOfUndeliveredChangesRefusesWhileAnAgentWorksAndCanBeRepeated() {
        try (Rig rig = new Rig(18, 18)) {
            rig.a.execute(TABLE);
            rig.setup().run();
            String slot = rig.b.value("SELECT gemel.slot_name()");
            rig.a.execute("INSERT INTO gemel.event VALUES ('token', gen_random_uuid())");
            assertThat(rig.setup().undelivered()).isEmpty();
            rig.b.execute("INSERT INTO t DEFAULT VALUES");
            assertThat(rig.setup().undelivered()).containsExactly(rig.rules.into("a"));
            try (Session agent =
                    PostgresConnector.of("b", rig.b.url(), Map.of()).open("agent")) {
                Locks.take(agent, "log-reader");
                assertThatThrownBy(rig.setup()::remove).hasMessageContaining("Gemel is running");
            }
            rig.assertTwins();
            rig.discarded.clear();

            assertThat(rig.setup().remove()).isEmpty();
            assertThat(rig.setup().remove()).isEmpty();

            Rig.assertUntouched(rig.a);
            Rig.assertUntouched(rig.b);
            assertThat(rig.b.column("SELECT roname FROM pg_replication_origin"))
                    .noneMatch(name -> name.startsWith(slot));
            assertThat(rig.b.column("TABLE t")).containsExactly("1", "2");
            assertThat(rig.discarded).contains("a", "b");
        }
    }

    @Test
    void cleansAHalfInstalledNodeWhileTheOtherIsDown() throws IOException {
        try (Rig rig = new Rig(18, 18)) {
            rig.a.execute(TABLE);
            assertThatThrownBy(rig.killedAt(Phase.INDEXES)::run).isInstanceOf(Rig.Killed.class);
            rig.urls.put("a", "postgresql://postgres@127.0.0.1:" + CheckTest.freePort() + "/down");

            assertThat(rig.setup().remove()).singleElement().asString().contains("node a", "still installed");

            Rig.assertUntouched(rig.b);
            rig.urls.put("a", rig.a.url());
            assertThat(rig.setup().remove()).isEmpty();
            Rig.assertUntouched(rig.a);
        }
    }
}
