package dev.gemel.postgres.broker;

import dev.gemel.core.change.Row;
import dev.gemel.core.topology.Subscription;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.TextArray;
import java.util.List;

/** Parcels that come in a subscription, with the rows that were committed with them. */
public final class Riders {
    private Riders() {}

    /** In the subscription's transaction. While a copy is due the rows are not there, so it leaves all to the courier. */
    public static void accept(Session session, Subscription subscription, List<Row> parcels) {
        session.update(
                """
                SELECT (SELECT count(*) FROM gemel.broker_accept(?, ?::text[], ?::text[], '{}', false))
                FROM gemel.subscription s WHERE name = ? AND NOT copying
                  AND NOT EXISTS (SELECT FROM gemel.subscribed_table t WHERE t.subscription = s.name AND NOT t.live)""",
                subscription.publisher(),
                new TextArray(parcels, 0),
                new TextArray(parcels, 1),
                subscription.name());
    }
}
