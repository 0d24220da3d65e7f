package dev.gemel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import org.junit.jupiter.api.Test;

/** What happens to a real process, and between real versions. */
class ProcessTest {
    @Test
    void replicationCarriesOnAfterAKillAndACutAndStopsCleanly() {
        try (Twins twins = Twins.with()
                .majors(14, 18)
                .childJvm("-Xmx128m", "-Duser.timezone=Asia/Calcutta")
                .proxied()
                .create()) {
            twins.a()
                    .execute(
                            "CREATE TABLE t (id int PRIMARY KEY, at timestamptz DEFAULT now()); INSERT INTO t VALUES (1)");
            twins.connect();
            twins.kill();
            twins.b().execute("INSERT INTO t VALUES (2)");
            twins.sync();
            twins.proxy(twins.a()).cut();
            twins.proxy(twins.b()).cut();
            twins.a().execute("INSERT INTO t VALUES (3)");
            twins.assertIdentical();
            assertThat(twins.b().value("SELECT count(*) FROM t")).isEqualTo("3");
            assertThat(twins.stop()).isZero();
        }
    }
}
