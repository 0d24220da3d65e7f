package dev.gemel.postgres.articles;

import dev.gemel.core.change.TableName;
import dev.gemel.postgres.connect.Session;
import java.util.Optional;

/** A subscription's rows in {@code gemel.subscribed_table}. One that is not live asks for a copy. */
final class Roster {
    private static final String ROW = " WHERE subscription = ? AND schema = ?::name AND name = ?::name";

    private final Session session;
    private final String subscription;

    Roster(Session session, String subscription) {
        this.session = session;
        this.subscription = subscription;
    }

    /** Empty if the table has no row. */
    Optional<Boolean> isLive(TableName table) {
        return session.first(
                "SELECT live FROM gemel.subscribed_table" + ROW,
                row -> row.getBoolean(1),
                subscription,
                table.schema(),
                table.name());
    }

    void put(TableName table, Feed feed, boolean live) {
        session.update(
                """
                INSERT INTO gemel.subscribed_table (subscription, schema, name, article, columns, filter, live)
                VALUES (?, ?::name, ?::name, ?, ?, ?::text, ?) ON CONFLICT (subscription, schema, name) DO UPDATE
                SET article = excluded.article, columns = excluded.columns, filter = excluded.filter, live = excluded.live""", subscription, table.schema(), table.name(), feed.article(), feed.columns(), feed.where(), live);
    }

    void askForCopy(TableName table) {
        session.update(
                "UPDATE gemel.subscribed_table SET live = false" + ROW, subscription, table.schema(), table.name());
    }

    void remove(TableName table) {
        session.update("DELETE FROM gemel.subscribed_table" + ROW, subscription, table.schema(), table.name());
    }
}
