package dev.gemel.postgres.control;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.Lookout;
import dev.gemel.core.topology.Article;
import dev.gemel.core.topology.Publication;
import dev.gemel.postgres.connect.Partitions;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import dev.gemel.postgres.schema.Mentions;
import java.util.List;
import java.util.Map;

/** Reads the catalog, and those of Gemel's views that any login may. */
record PostgresLookout(Session session) implements Lookout {
    private static final List<Article> WHOLE = List.of(Article.EVERYTHING);

    @Override
    public boolean isAdministrator() {
        // No subscription has that name, so only an administrator is admitted to it.
        return session.is("SELECT gemel.console_admits('')");
    }

    @Override
    public List<Publication> publications() {
        return session
                .query(
                        """
                        SELECT publication, article, columns, filter
                        FROM gemel.articles JOIN gemel.publications p ON p.name = publication WHERE is_local ORDER BY 1, 2""",
                        row -> Map.entry(
                                row.getString(1),
                                new Article(row.getString(2), Session.texts(row, 3), row.getString(4), "")))
                .stream()
                .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())))
                .entrySet()
                .stream()
                .map(each -> new Publication(
                        each.getKey(),
                        session.node(),
                        each.getValue().equals(WHOLE) ? List.of() : each.getValue(),
                        List.of(),
                        ""))
                .toList();
    }

    @Override
    public Map<TableName, Boolean> tables() {
        return session
                .query(
                        Sql.resource(PostgresLookout.class, "tables.sql"),
                        row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getBoolean(3)))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public List<TableName> ancestors(TableName table) {
        return session.first(
                        "SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE (nspname, relname) = (?::name, ?::name)",
                        row -> row.getLong(1),
                        table.schema(),
                        table.name())
                .map(relid -> Partitions.ancestors(session, relid))
                .orElseGet(() -> session.query(
                        "SELECT * FROM gemel.console_lineage(?::name, ?::name)",
                        row -> new TableName(row.getString(1), row.getString(2)),
                        table.schema(),
                        table.name()));
    }

    @Override
    public List<TableName> tablesOf(Change.SchemaChange change) {
        return Mentions.in(change);
    }
}
