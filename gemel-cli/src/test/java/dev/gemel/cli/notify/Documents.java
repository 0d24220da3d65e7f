package dev.gemel.cli.notify;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gemel.cli.outlet.Hook;
import dev.gemel.postgres.schema.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;

/** Reads what receivers got. */
final class Documents {
    private Documents() {}

    static JsonNode parse(String json) {
        return Json.read(json, JsonNode.class);
    }

    static List<JsonNode> takenBy(Hook hook) {
        return hook.requests().stream()
                .filter(request -> request.status() == 204)
                .map(request -> parse(request.body()))
                .toList();
    }

    /** The whole lines of a file that may still be growing. */
    static List<JsonNode> in(Path file) {
        try {
            String text = Files.exists(file) ? Files.readString(file) : "";
            return text.substring(0, text.lastIndexOf('\n') + 1)
                    .lines()
                    .map(Documents::parse)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The changes of some deliveries, each as in {@link #brief}. */
    static List<String> changes(List<JsonNode> deliveries) {
        return deliveries.stream()
                .flatMap(
                        delivery -> StreamSupport.stream(delivery.get("changes").spliterator(), false))
                .map(Documents::brief)
                .toList();
    }

    /** Such as {@code a insert public.t 1}. */
    static String brief(JsonNode change) {
        JsonNode row = change.hasNonNull("new") ? change.get("new") : change.path("old");
        return String.join(
                        " ",
                        change.get("node").asText(),
                        change.get("op").asText(),
                        change.path(change.has("table") ? "table" : "statement").asText(),
                        row.path("id").asText())
                .strip();
    }
}
