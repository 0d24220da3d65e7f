package dev.gemel.postgres.read;

import dev.gemel.core.change.Place;
import dev.gemel.core.change.Position;
import dev.gemel.core.engine.Reports;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Channel;
import dev.gemel.core.topology.Subscription;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.control.PostgresBookmarks;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The table {@code gemel.agent}, and a subscriber's position as its publisher's log reader needs it. */
public final class PostgresReports implements Reports {
    private final Session session;
    private Position flushed = Position.NONE;

    public PostgresReports(Connector connector) {
        session = connector.open("reports", Map.of("synchronous_commit", "on"));
    }

    @Override
    public void report(String agent, Problem problem, boolean blocked, @Nullable Place place) {
        session.update(
                """
                INSERT INTO gemel.agent AS a (name, blocked, problem, remedy, at_position, at_ordinal) VALUES (?, ?, ?, ?, ?::bigint, ?::bigint)
                ON CONFLICT (name) DO UPDATE SET blocked = excluded.blocked, problem = excluded.problem, remedy = excluded.remedy,
                    at_position = excluded.at_position, at_ordinal = excluded.at_ordinal,
                    since = CASE WHEN a.problem = excluded.problem THEN a.since ELSE now() END""",
                agent,
                blocked,
                problem.message(),
                problem.remedy(),
                place == null ? null : place.position().value(),
                place == null ? null : place.ordinal());
    }

    @Override
    public void clear(String agent) {
        session.update("""
                UPDATE gemel.agent SET blocked = false, problem = NULL, remedy = NULL, at_position = NULL, at_ordinal = NULL, since = now()
                WHERE name = ? AND (blocked OR problem IS NOT NULL)""", agent);
    }

    @Override
    public boolean isBlocked(String agent) {
        return session.is("SELECT blocked FROM gemel.agent WHERE name = ?", agent);
    }

    @Override
    public Optional<Position> durablePosition(Subscription subscription, UUID history) {
        Optional<Position> position = session.first(
                "SELECT position FROM gemel.subscription WHERE name = ? AND publisher_id = ?",
                row -> new Position(row.getLong(1)),
                subscription.name(),
                history);
        if (position.isPresent() && !position.get().equals(flushed)) {
            // Batches commit without waiting for the disk. Any commit that does wait flushes all before it.
            session.update("INSERT INTO gemel.token (id) VALUES (gen_random_uuid())");
            flushed = position.get();
        }
        return position;
    }

    @Override
    public Optional<Position> durablePosition(Channel channel, UUID history) {
        return new PostgresBookmarks(session)
                .of(channel)
                .filter(bookmark -> bookmark.history().equals(history))
                .map(bookmark -> bookmark.done().passed());
    }

    @Override
    public void close() {
        session.close();
    }
}
