package dev.gemel.postgres.read;

import static java.util.Objects.requireNonNull;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.postgres.apply.ConflictWriter;
import dev.gemel.postgres.schema.SchemaEventDecoder;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** What rows of Gemel's own published tables mean. No ordinary role can write those. */
final class OwnRows {
    private final SchemaEventDecoder schemaEvents = new SchemaEventDecoder();

    static boolean holds(Table table) {
        return table.name().schema().equals("gemel");
    }

    void begin() {
        schemaEvents.begin();
    }

    List<Change> decode(Table table, Row row, boolean echo) {
        UnaryOperator<String> field =
                column -> requireNonNull(row.text(table.columns().indexOf(column)));
        return switch (table.name().name()) {
            case "subscription" ->
                echo && field.apply("news").equals("t")
                        ? List.of(new Change.Echo(new Mark(
                                Long.parseLong(field.apply("delivered_own")),
                                Long.parseLong(field.apply("delivered_any")))))
                        : List.of();
            case "event" -> event(field.apply("kind"), field.apply("payload"));
            case "broker_rider" ->
                List.of(new Change.Parcel(
                        field.apply("node"),
                        row.select(List.of(
                                table.columns().indexOf("envelope"),
                                table.columns().indexOf("bodies")))));
            default -> List.of();
        };
    }

    private List<Change> event(String kind, String payload) {
        if (kind.equals("conflict")) {
            return List.of(new Change.SharedConflict(ConflictWriter.parse(payload)));
        }

        return kind.equals("token")
                ? List.of(new Change.Token(UUID.fromString(payload)))
                : schemaEvents.decode(kind, payload);
    }
}
