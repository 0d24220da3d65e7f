package dev.gemel.postgres.control;

import dev.gemel.core.change.Position;
import dev.gemel.core.engine.AgentState;
import dev.gemel.core.engine.NodeState;
import dev.gemel.core.engine.NodeState.Delivery;
import dev.gemel.core.engine.NodeState.Feed;
import dev.gemel.core.engine.NodeState.Skipped;
import dev.gemel.core.error.Problem;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** Gathers what an installed node knows of itself. */
final class NodeStateReader {
    private final Session session;

    NodeStateReader(Session session) {
        this.session = session;
    }

    Optional<NodeState> read(List<AgentState> agents) {
        return session.first("SELECT id, state = 'ready' FROM gemel.node", row -> {
            boolean ready = row.getBoolean(2);
            return new NodeState(
                    row.getObject(1, UUID.class),
                    ready,
                    ready ? feed().orElse(null) : null,
                    deliveries(),
                    agents,
                    ready ? problems() : List.of(),
                    skipped(),
                    session.number("SELECT count(*) FROM gemel.conflict"),
                    session.number("SELECT count(*) FROM gemel.recheck"));
        });
    }

    private Optional<Feed> feed() {
        return session.first(Sql.resource(NodeStateReader.class, "slot.sql"), row -> {
            String damage = row.getString("damage");
            Problem gap = damage == null
                    ? null
                    : new Problem(
                            "node " + session.node() + ": the replication slot " + row.getString("name") + " " + damage
                                    + ", so changes are lost",
                            "Copy one twin over the other with `gemel reinit SUBSCRIPTION`.");
            return new Feed(row.getLong("retained"), row.getLong("unreleased"), gap);
        });
    }

    private Map<String, Delivery> deliveries() {
        return session
                .query(
                        "SELECT name, publisher_id, position, delivered_own, applied_at FROM gemel.subscription",
                        row -> Map.entry(
                                row.getString(1),
                                new Delivery(
                                        row.getObject(2, UUID.class),
                                        new Position(row.getLong(3)),
                                        row.getLong(4),
                                        row.getObject(5, OffsetDateTime.class).toInstant())))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private List<Problem> problems() {
        List<Problem> problems = new ArrayList<>(session.query(
                "(SELECT problem, remedy FROM gemel.alert ORDER BY since) UNION ALL SELECT * FROM gemel.defects()",
                row -> new Problem(row.getString(1), row.getString(2))));
        if (session.is("SELECT pg_is_in_recovery()")) {
            problems.add(new Problem(
                    "node " + session.node() + ": the server is a standby, and takes no writes",
                    "Point the node's URL at the primary."));
        }
        return problems;
    }

    private List<Skipped> skipped() {
        return session.query(
                "SELECT subscription, problem, skipped_by, skipped_at FROM gemel.skipped ORDER BY skipped_at",
                row -> new Skipped(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getObject(4, OffsetDateTime.class).toInstant()));
    }
}
