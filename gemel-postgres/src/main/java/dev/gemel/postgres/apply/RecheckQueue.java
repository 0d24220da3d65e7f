package dev.gemel.postgres.apply;

import dev.gemel.core.change.Row;
import dev.gemel.core.engine.Trust;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.TextArray;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Adds to {@code gemel.recheck}. */
final class RecheckQueue {
    private static final long THE_SCHEMA = 0;

    private final Session session;
    private final boolean onTwin;

    /** Only twins recheck; elsewhere nothing is queued. */
    RecheckQueue(Session session, boolean onTwin) {
        this.onTwin = onTwin;
        this.session = session;
    }

    void keys(long relid, List<String> columns, List<Row> keys, Trust trust) {
        int width = columns.size();
        List<Object> parameters = new ArrayList<>(List.of(relid, columns, trust.score()));
        parameters.addAll(TextArray.columns(keys, width));
        add(
                "SELECT ?::oid, ?::text[], "
                        + Statements.array(
                                IntStream.range(0, width).mapToObj(i -> "c" + i).toList()) + ", ? FROM "
                        + Statements.values(width, _column -> "?::text[]"),
                parameters.toArray());
    }

    void table(long relid, Trust trust) {
        add("VALUES (?::oid, NULL, NULL, ?)", relid, trust.score());
    }

    void schema() {
        table(THE_SCHEMA, Trust.NEITHER);
    }

    private void add(String rows, Object... parameters) {
        if (!onTwin) {
            return;
        }
        session.update("INSERT INTO gemel.recheck (relid, key_columns, key, trust) " + rows, parameters);
    }
}
