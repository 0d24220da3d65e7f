package dev.gemel.postgres.apply;

import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Place;
import dev.gemel.core.change.Position;
import dev.gemel.core.engine.Progress;
import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.connect.ReadyNode;
import dev.gemel.postgres.connect.Session;
import java.util.Set;
import java.util.UUID;

/** A subscription's row in {@code gemel.subscription}, which only the holder of its lock writes. */
final class SubscriptionRow {
    private final Session session;
    private final String name;
    private Progress stored;

    SubscriptionRow(Session session, String name) {
        this.session = session;
        this.name = name;
        stored = read();
    }

    Progress read() {
        stored = session.first(
                        "SELECT publisher_id, position, delivered_own, delivered_any, seen_own, seen_any FROM gemel.subscription WHERE name = ?",
                        row -> new Progress(
                                row.getObject(1, UUID.class),
                                new Position(row.getLong(2)),
                                new Mark(row.getLong(3), row.getLong(4)),
                                new Mark(row.getLong(5), row.getLong(6))),
                        name)
                .orElseThrow(() -> ReadyNode.notReady(session));
        return stored;
    }

    boolean holds(Progress progress) {
        return stored.equals(progress);
    }

    /** Returns the schema's version, to spare a round trip. After a rollback, {@link #read} must follow. */
    long write(Progress progress, boolean news) {
        long version = session.first(
                        """
                UPDATE gemel.subscription SET position = ?, delivered_own = ?, delivered_any = ?, seen_own = ?, seen_any = ?, news = ?, applied_at = now()
                WHERE name = ? AND publisher_id = ? AND position = ? RETURNING gemel.schema_version()""",
                        row -> row.getLong(1),
                        progress.position().value(),
                        progress.delivered().ownMicros(),
                        progress.delivered().anyMicros(),
                        progress.seen().ownMicros(),
                        progress.seen().anyMicros(),
                        news,
                        name,
                        stored.publisher(),
                        stored.position().value())
                .orElseThrow(() -> new GemelException(
                        GemelException.Kind.UNAVAILABLE,
                        "node " + session.node() + ": the position of " + name + " was changed by someone else",
                        "The agent starts again from there."));
        stored = progress;
        return version;
    }

    Set<Place> skips() {
        return Set.copyOf(session.query(
                "SELECT position, ordinal FROM gemel.skipped WHERE subscription = ?",
                row -> new Place(new Position(row.getLong(1)), row.getLong(2)),
                name));
    }
}
