package dev.gemel.cli.faults;

import static dev.gemel.testkit.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.Outcome;
import java.time.Duration;

/** What {@code gemel status} says of a fault. */
final class Health {
    private Health() {}

    static void awaitUnhealthy(Twins twins, String... words) {
        await().atMost(Duration.ofSeconds(40)).pollInSameThread().untilAsserted(() -> {
            Outcome status = twins.gemel("status");
            assertThat(status.exitCode()).as(status.out()).isNotZero();
            assertThat((status.out() + status.err()).replaceAll("\\s+", " ")).contains(words);
        });
    }

    static void awaitHealthy(Twins twins) {
        await().atMost(Duration.ofSeconds(40)).pollInSameThread().untilAsserted(() -> {
            Outcome status = twins.gemel("status");
            assertThat(status.exitCode()).as(status.out() + twins.log()).isZero();
        });
    }

    /** Waits until the node's slot has let go of all that is committed now. */
    static void awaitRelease(Database node, Duration patience) {
        String end = node.value("SELECT pg_current_wal_lsn()");
        await().atMost(patience)
                .until(() -> "t"
                        .equals(node.value("SELECT confirmed_flush_lsn >= '" + end
                                + "' FROM pg_replication_slots WHERE slot_name = gemel.slot_name()")));
    }

    static void shell(String... command) {
        Outcome.of(new ProcessBuilder(command), "").output();
    }
}
