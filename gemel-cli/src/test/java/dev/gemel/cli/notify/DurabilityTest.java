package dev.gemel.cli.notify;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gemel.cli.outlet.Hook;
import dev.gemel.cli.rig.Publications;
import dev.gemel.testkit.Database;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A node with no replication, and a Gemel with little memory that is killed. */
class DurabilityTest {
    private static final int ROWS = 8000;

    @Test
    void aTransactionLargerThanTheHeapArrivesWholeAcrossAKill() {
        try (Hook hook = new Hook();
                Publications rig = Publications.with("shop")
                        .childJvm("-Xmx48m")
                        .config("notifications: {all: {tables: public.t, webhook: '%s', secret: s}}"
                                .formatted(hook.url()))
                        .create()) {
            Database shop = rig.node("shop");
            shop.execute("CREATE TABLE t (id int PRIMARY KEY, body text)");
            rig.sync();
            hook.answer(204, 2, Hook.SILENCE);
            shop.execute("INSERT INTO t SELECT n, repeat('x', 7000) FROM generate_series(1, " + ROWS + ") n");
            rig.eventually(() -> assertThat(hook.requests()).hasSize(3));
            rig.kill();

            shop.execute("INSERT INTO t VALUES (" + (ROWS + 1) + ", 'last')");
            rig.succeed("jobs", "run", "distribution-cleanup");
            hook.answer(204);
            rig.start();
            rig.eventually(() -> assertThat(shop.value("SELECT sent FROM gemel.notification"))
                    .isEqualTo(String.valueOf(ROWS + 1)));

            List<Hook.Request> requests = hook.requests();
            assertThat(requests.get(3).header("webhook-id"))
                    .isEqualTo(requests.get(2).header("webhook-id"));
            assertThat(requests.get(3).body().equals(requests.get(2).body())).isTrue();
            assertThat(requests).allMatch(request -> request.body().length() < 1 << 20);
            List<JsonNode> taken = Documents.takenBy(hook);
            assertThat(taken).extracting(delivery -> delivery.get("id")).doesNotHaveDuplicates();
            assertThat(Documents.changes(taken))
                    .isEqualTo(IntStream.rangeClosed(1, ROWS + 1)
                            .mapToObj(id -> "shop insert public.t " + id)
                            .toList());
            assertThat(rig.succeed("status")).containsPattern("all +shop +webhook +running");
        }
    }
}
