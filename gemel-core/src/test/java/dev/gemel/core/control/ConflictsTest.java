package dev.gemel.core.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.TableName;
import dev.gemel.core.control.Conflicts.Listed;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConflictsTest {
    private static Listed logged(String id, int second, String key) {
        Conflict conflict = new Conflict(
                Conflict.Kind.UPDATE_UPDATE,
                new TableName("public", "t"),
                Map.of("id", key),
                "a",
                "b",
                Map.of("id", key, "v", "lost"),
                null,
                "as " + id + " saw it");
        return new Listed(List.of(id), Instant.ofEpochSecond(second), conflict, null);
    }

    @Test
    void whatBothTwinsLoggedShowsOnceAndWhatHappenedTwiceShowsTwice() {
        List<Listed> merged = Conflicts.merge(
                List.of(logged("a:2", 4, "1"), logged("a:1", 1, "1")),
                List.of(logged("b:8", 5, "1"), logged("b:7", 3, "2"), logged("b:6", 2, "1")));

        assertThat(merged)
                .extracting(Listed::ids)
                .containsExactly(List.of("a:2", "b:8"), List.of("b:7"), List.of("a:1", "b:6"));
    }
}
