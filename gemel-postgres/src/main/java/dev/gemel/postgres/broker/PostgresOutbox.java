package dev.gemel.postgres.broker;

import dev.gemel.core.broker.Outbox;
import dev.gemel.core.change.Row;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows of {@code gemel.broker_outbox} for one node. */
final class PostgresOutbox extends BrokerLine implements Outbox {
    private static final String DUE = Sql.resource(PostgresOutbox.class, "due.sql");

    private final String to;

    PostgresOutbox(Connector connector, String to) {
        super(open(connector, "courier to " + to, Map.of("synchronous_commit", "on")));
        this.to = to;
    }

    @Override
    public List<String> riding() {
        return texts("""
                SELECT ROW(conversation_id, from_initiator, min(first_seq), NULL)::gemel.broker_receipt::text
                FROM (SELECT * FROM gemel.broker_offer WHERE node = ? AND rides ORDER BY place LIMIT 10000) oldest
                GROUP BY conversation_id, from_initiator""", to);
    }

    /** A commit that is not on disk could be lost after its message had arrived, and its numbers be used again. */
    @Override
    public List<Parcel> due(boolean secure) {
        List<Parcel> due = session.query(
                DUE,
                row -> new Parcel(row.getString(1), new Row(new byte[][] {row.getBytes(2), row.getBytes(3)})),
                secure,
                to,
                to);
        if (!due.isEmpty()) {
            flush();
        }
        return due;
    }

    @Override
    public boolean settle(List<String> receipts) {
        boolean settled = !receipts.isEmpty()
                && session.is("SELECT gemel.broker_settle(?, ?::text[]::gemel.broker_receipt[]) > 0", to, receipts);
        if (settled) {
            progressed();
        }
        return settled;
    }

    @Override
    public void hinder(String dialog, String reason) {
        String[] key = dialog.split(" ", 2);
        session.update("""
                SELECT gemel.broker_hinder(ROW(conversation_id, from_initiator, min(first_seq), ?::text))
                FROM gemel.broker_outbox WHERE conversation_id = ?::uuid AND from_initiator = ?::boolean
                GROUP BY conversation_id, from_initiator""", reason, key[0], key[1]);
    }

    @Override
    public void explain(@Nullable String reason) {
        session.update("UPDATE gemel.broker_node SET reason = ? WHERE name = ?", reason, to);
    }

    @Override
    public List<String> finished() {
        return texts(
                "SELECT conversation_id FROM gemel.broker_finished WHERE needs_consent AND far_node = ? LIMIT 5000",
                to);
    }

    @Override
    public void forget(List<String> finished) {
        session.update("""
                SELECT gemel.broker_forget(ARRAY(
                    SELECT handle FROM gemel.broker_endpoint WHERE conversation_id = ANY (?::uuid[]) AND NOT is_initiator))""", finished);
    }

    @Override
    public void await(Duration patience) {
        await(
                (int) session.number("SELECT gemel.broker_node_bell(?)", to),
                () -> session.is("SELECT true FROM gemel.broker_offer WHERE node = ? LIMIT 1", to),
                patience);
    }
}
