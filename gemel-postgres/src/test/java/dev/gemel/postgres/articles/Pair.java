package dev.gemel.postgres.articles;

import dev.gemel.core.change.Change;
import dev.gemel.core.topology.Article;
import dev.gemel.core.topology.Publication;
import dev.gemel.core.topology.Subscription;
import dev.gemel.postgres.connect.RunAs;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import dev.gemel.postgres.inspect.Nodes;
import dev.gemel.postgres.install.Scripts;
import dev.gemel.postgres.schema.SchemaEventDecoder;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A publisher and a subscriber with only the schema's path between them: events are carried by hand, and no rows. */
final class Pair implements AutoCloseable {
    final Database publisher;
    final Database subscriber;

    private final Session source;
    private final Session target;
    private final RunAs runAs;
    private Subscription subscription;

    Pair(int from, int to, Article... articles) {
        publisher = PostgresServer.shared(from).newDatabase();
        subscriber = PostgresServer.shared(to).newDatabase();
        publisher.execute(
                "DO $$ BEGIN CREATE ROLE article_owner; CREATE ROLE article_reader; EXCEPTION WHEN duplicate_object THEN END $$");
        source = install("shop", publisher);
        target = install("reports", subscriber);
        target.execute("SET session_replication_role = replica");
        runAs = new RunAs(target);
        source.execute("ALTER TABLE gemel.event ADD nr bigserial");
        publish(articles);
        Scripts.enableCapture(source);
    }

    static Article article(String table, String where, String... columns) {
        return new Article(table, List.of(columns), where, "");
    }

    private static Session install(String name, Database database) {
        Session session = Nodes.connector(name, database).open("test");
        session.inTransaction(() -> {
            Scripts.create(session);
            session.update("INSERT INTO gemel.node (format, name, state) VALUES (1, ?, 'ready')", name);
        });
        return session;
    }

    void publish(Article... articles) {
        subscription = new Subscription(
                "reporting", "shop", "reports", new Publication("sales", "shop", List.of(articles), List.of(), ""));
        source.update(
                "UPDATE gemel.node SET described = true, include = ?, filtered = ?",
                Stream.of(articles).map(Article::table).toList(),
                Stream.of(articles)
                        .filter(article -> article.where() != null)
                        .map(Article::table)
                        .toList());
        source.execute("SELECT gemel.arm_all()");
    }

    /** Copies the schema of the tables that are not live, in place of the events so far. */
    void copy() {
        source.execute("TRUNCATE gemel.event");
        List<Description> all = ArticleSchema.describe(source, subscription);
        List<String> live = tables(true);
        List<Description> due = all.stream()
                .filter(table -> !live.contains(table.name().toString()))
                .toList();
        due.forEach(table -> ArticleSchema.create(target, runAs, table));
        for (Description table : due) {
            ArticleSchema.finish(target, runAs, table);
            if (!table.isPartitioned()) {
                new Roster(target, "reporting")
                        .put(table.name(), new Feed(table.article().table(), List.of(), null, false, List.of()), true);
            }
        }
        ArticleSchema.link(target, runAs, all);
    }

    /** Runs SQL on the publisher, and replays its events. One that fails stays, with those after it. */
    void run(String sql) {
        publisher.execute(sql);
        resume();
    }

    void resume() {
        SchemaEventDecoder decoder = new SchemaEventDecoder();
        for (Map.Entry<String, String> event : source.query(
                "SELECT ctid, payload FROM gemel.event WHERE kind = 'ddl' ORDER BY nr",
                row -> Map.entry(row.getString(1), row.getString(2)))) {
            decoder.decode("ddl", event.getValue())
                    .forEach(change ->
                            new ArticleReplayer(target, runAs, subscription).replay((Change.SchemaChange) change));
            source.update("DELETE FROM gemel.event WHERE ctid = ?::tid", event.getKey());
        }
    }

    void skip() {
        source.execute("TRUNCATE gemel.event");
    }

    List<String> tables(boolean live) {
        return target.query(
                "SELECT schema || '.' || name FROM gemel.subscribed_table WHERE live = ? ORDER BY 1",
                row -> row.getString(1),
                live);
    }

    List<String> outline(Database node) {
        return (node.equals(publisher) ? source : target)
                .queryOnce(Sql.resource(Pair.class, "outline.sql"), row -> row.getString(1));
    }

    @Override
    public void close() {
        source.close();
        target.close();
        publisher.close();
        subscriber.close();
    }
}
