package dev.gemel.postgres.schema;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.error.GemelException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the rows that Gemel's event triggers wrote to {@code gemel.event} into changes, in the stream's order. */
public final class SchemaEventDecoder {
    private RecipeWriter writer = new RecipeWriter();
    private final Map<Long, Table> reloading = new HashMap<>();

    private record Chunk(long relid, List<List<@Nullable String>> rows) {}

    /** Starts a transaction. */
    public void begin() {
        writer = new RecipeWriter();
        reloading.clear();
    }

    public List<Change> decode(String kind, String payload) {
        return switch (kind) {
            case "ddl" -> statement(Json.read(payload, DdlEvent.class));
            case "rows" -> rows(Json.read(payload, Chunk.class));
            default ->
                throw new GemelException(
                        GemelException.Kind.REFUSED,
                        "gemel.event holds an event of the unknown kind " + kind,
                        "Run the version of Gemel that set the nodes up.");
        };
    }

    private List<Change> statement(DdlEvent event) {
        List<Table> reloaded = new ArrayList<>();
        for (DdlEvent.TableChange change : event.tables()) {
            change.reloaded().ifPresent(table -> {
                reloading.put(change.relid(), table);
                reloaded.add(table);
            });
        }
        return writer.write(event).stream()
                .<Change>map(recipe -> new Change.SchemaChange(
                        recipe.shown(),
                        Json.write(recipe, "described", event.described()),
                        recipe.work() != null && recipe.work().standalone(),
                        reloaded))
                .toList();
    }

    private List<Change> rows(Chunk chunk) {
        Table table = requireNonNull(reloading.get(chunk.relid()), "rows follow the statement that announces them");
        return chunk.rows().stream()
                .<Change>map(texts -> new Change.Load(table, Row.ofTexts(texts)))
                .toList();
    }
}
