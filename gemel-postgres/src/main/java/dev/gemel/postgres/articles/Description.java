package dev.gemel.postgres.articles;

import dev.gemel.core.change.TableName;
import dev.gemel.core.topology.Article;
import dev.gemel.core.topology.Subscription;
import java.util.List;
import java.util.Map;

/** A published table, as the publisher's catalog had it in one snapshot. */
public final class Description {
    private final Subscription subscription;
    private final Map<String, Item> catalog;
    private final Item table;
    private final Article article;

    Description(Subscription subscription, Map<String, Item> catalog, Item table, Article article) {
        this.subscription = subscription;
        this.catalog = catalog;
        this.table = table;
        this.article = article;
    }

    public TableName name() {
        return table.tableName();
    }

    /** Its own, or that of the table which it is a partition of. */
    public Article article() {
        return article;
    }

    /** A partitioned table has no rows to copy, and no row in {@code gemel.subscribed_table}. */
    public boolean isPartitioned() {
        return table.isPartitioned();
    }

    /** The columns to copy: those that are published and not generated. */
    public List<String> columns() {
        return table.columns().stream()
                .filter(column -> column.generated() == null)
                .map(Item.Column::name)
                .toList();
    }

    Subscription subscription() {
        return subscription;
    }

    Map<String, Item> catalog() {
        return catalog;
    }

    String id() {
        return table.id();
    }
}
