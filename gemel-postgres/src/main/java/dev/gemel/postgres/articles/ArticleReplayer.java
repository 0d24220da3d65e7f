package dev.gemel.postgres.articles;

import dev.gemel.core.change.Change;
import dev.gemel.core.topology.Subscription;
import dev.gemel.postgres.connect.RunAs;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.schema.Json;

/** Follows the publisher's DDL for a publication with articles, by its descriptions and never by its text. */
public final class ArticleReplayer {
    private final Session session;
    private final RunAs runAs;
    private final Subscription subscription;

    public ArticleReplayer(Session session, RunAs runAs, Subscription subscription) {
        this.session = session;
        this.runAs = runAs;
        this.subscription = subscription;
    }

    /**
     * Reconciles the subscriber and {@code gemel.subscribed_table}, in the caller's transaction if there is one. The
     * live tables among the reloaded are empty afterwards. Doing it twice in a row is harmless.
     */
    public void replay(Change.SchemaChange change) {
        Described.Recipe recipe = Json.read(change.recipe(), Described.Recipe.class);
        Described described = recipe.described();
        if (described == null) {
            throw Obstacles.undescribed(subscription, recipe.tag());
        }
        ArticleSchema.atomically(
                session,
                () -> new Replay(
                                new Workbench(session, runAs), subscription, recipe.tag(), described, change.reloaded())
                        .run());
    }
}
