package dev.gemel.postgres.apply;

import dev.gemel.core.change.TableName;
import dev.gemel.core.topology.Article;
import dev.gemel.core.topology.Publication;
import dev.gemel.core.topology.Subscription;
import dev.gemel.postgres.connect.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Which tables a one-way subscription feeds, from {@code gemel.subscribed_table}. */
final class LiveTables {
    private final Session session;
    private final Subscription subscription;
    private final Map<TableName, Optional<Article>> known = new HashMap<>();

    LiveTables(Session session, Subscription subscription) {
        this.session = session;
        this.subscription = subscription;
    }

    Optional<Article> article(TableName table) {
        Publication publication = subscription.publication();
        if (publication == null) {
            return Optional.of(Article.EVERYTHING);
        }
        return known.computeIfAbsent(
                table,
                _table -> session.first(
                                "SELECT article, columns, filter, live FROM gemel.subscribed_table WHERE subscription = ? AND schema = ?::name AND name = ?::name",
                                row -> row.getBoolean(4)
                                        ? Optional.of(new Article(
                                                row.getString(1), Session.texts(row, 2), row.getString(3), ""))
                                        : Optional.<Article>empty(),
                                subscription.name(),
                                table.schema(),
                                table.name())
                        .orElseGet(() -> Optional.of(Article.EVERYTHING)
                                .filter(_all -> publication.isWhole() && !awaitsEverything())));
    }

    /** Whether nothing has been copied yet, so that the copy will bring all that happens until then. */
    boolean awaitsEverything() {
        return subscription.isOneWay() && session.is("""
                SELECT copying AND NOT EXISTS (SELECT FROM gemel.subscribed_table WHERE subscription = s.name AND live)
                FROM gemel.subscription s WHERE name = ?""", subscription.name());
    }

    void forget() {
        known.clear();
    }
}
