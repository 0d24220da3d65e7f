package dev.gemel.postgres.broker;

import dev.gemel.core.broker.Inbox;
import dev.gemel.core.change.Row;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.ReadyNode;
import dev.gemel.postgres.connect.Sql;
import dev.gemel.postgres.connect.TextArray;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands parcels to {@code gemel.broker_accept}. A parcel is the text of its envelope and that of its bodies. */
final class PostgresInbox extends BrokerLine implements Inbox {
    private static final String RECEIPTS = Sql.resource(PostgresInbox.class, "receipts.sql");

    private final String from;
    private boolean ready;

    private record Inspection(int parcel, String schema, boolean binary) {}

    PostgresInbox(Connector connector, String from) {
        super(open(connector, "courier from " + from, Map.of("synchronous_commit", "on")));
        this.from = from;
    }

    private void requireReady() {
        if (!ready) {
            ReadyNode.ready(session);
            ready = true;
        }
    }

    @Override
    public List<String> receipts(List<String> claims) {
        requireReady();
        List<String> receipts = texts(RECEIPTS, claims);
        if (!receipts.isEmpty()) {
            flush();
        }
        return receipts;
    }

    @Override
    public List<String> accept(List<Row> parcels, Validator validator, boolean secure) {
        requireReady();
        List<@Nullable String> verdicts = new ArrayList<>(Collections.nCopies(parcels.size(), null));
        for (Inspection each : inspections(parcels)) {
            List<byte[]> bodies = session.query(
                    "SELECT unnest(?::text::bytea[])",
                    row -> row.getBytes(1),
                    parcels.get(each.parcel()).text(1));
            verdicts.set(
                    each.parcel(),
                    validator
                            .check(each.schema(), bodies, each.binary())
                            .map(fault -> fault.nth() + " " + fault.cause())
                            .orElse(""));
        }
        // Repeats write nothing, and what they repeat may not be on disk yet.
        return texts(
                """
                WITH durably AS (%s)
                SELECT receipt::text FROM gemel.broker_accept(?, ?::text[], ?::text[], ?::text[], ?) receipt""".formatted(FLUSH), from, new TextArray(parcels, 0), new TextArray(parcels, 1), verdicts, secure);
    }

    private List<Inspection> inspections(List<Row> parcels) {
        return session.query(
                """
                SELECT ordinality - 1, t.xml_schema, is_binary
                FROM unnest(?::text[]::gemel.broker_envelope[]) WITH ORDINALITY JOIN gemel.broker_type t ON t.name = message_type
                WHERE t.xml_schema IS NOT NULL AND EXISTS (SELECT FROM gemel.broker_type WHERE xml_schema IS NOT NULL)""",
                row -> new Inspection(row.getInt(1), row.getString(2), row.getBoolean(3)),
                new TextArray(parcels, 0));
    }

    @Override
    public List<String> consent(List<String> finished) {
        requireReady();
        List<String> gone = texts("""
                SELECT id FROM unnest(?::uuid[]) id
                WHERE NOT EXISTS (SELECT FROM gemel.broker_outbox WHERE conversation_id = id AND from_initiator)""", finished);
        flush();
        return gone;
    }
}
