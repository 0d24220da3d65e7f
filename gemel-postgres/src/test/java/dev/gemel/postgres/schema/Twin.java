package dev.gemel.postgres.schema;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Mark;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.PostgresConnector;
import dev.gemel.postgres.connect.RunAs;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.install.Scripts;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** An installed database. Its events are read from their table and replayed by hand, so no agent need run. */
final class Twin implements AutoCloseable {
    static final Mark NOTHING_SEEN = Mark.at(0);
    static final String ROLE = "schema_user";

    final Database database;
    final Session session;
    final LocalHistory history;
    private final RunAs runAs;
    private final SchemaReplayer replayer;

    Twin(int major) {
        database = PostgresServer.shared(major).newDatabase();
        database.execute("""
                DO $$ BEGIN CREATE ROLE schema_user LOGIN; EXCEPTION WHEN duplicate_object THEN END $$;
                GRANT ALL ON SCHEMA public TO schema_user;
                ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO schema_user""");
        Connector connector = PostgresConnector.of("n" + major, database.url(), Map.of());
        session = connector.open("test", Map.of("session_replication_role", "replica", "gemel.applying", "on"));
        session.inTransaction(() -> {
            Scripts.create(session);
            session.execute("""
                    INSERT INTO gemel.node (format, name, state, twin_rank, exclude, sums)
                    VALUES (1, 'node', 'ready', 0, '{*.cache_*}', '{*.balance}')""");
            Scripts.enableCapture(session);
            session.execute("SELECT gemel.quiet(true)");
        });
        history = new LocalHistory(session);
        runAs = new RunAs(session);
        replayer = new SchemaReplayer(connector, session, runAs, history);
    }

    /** Sends each text as one query string of one superuser's session. */
    void run(String... queries) {
        runAs("postgres", queries);
    }

    void runAs(String role, String... queries) {
        String url = "jdbc:postgresql://127.0.0.1:" + database.server().port() + "/" + database.name()
                + "?preferQueryMode=simple&user=" + role;
        try (Session user = new Session("user", java.sql.DriverManager.getConnection(url))) {
            Arrays.stream(queries).forEach(user::execute);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    String value(String query) {
        return database.value(query);
    }

    /** Takes the changes that have been captured since the last call. */
    List<Change> drain() {
        SchemaEventDecoder decoder = new SchemaEventDecoder();
        List<Change> changes = new ArrayList<>();
        session.query(
                        "SELECT kind, payload FROM gemel.event ORDER BY pg_xact_commit_timestamp(xmin), cmin::text::bigint",
                        row -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(event -> changes.addAll(decoder.decode(event.getKey(), event.getValue())));
        session.execute("DELETE FROM gemel.event");
        return changes;
    }

    List<Change.SchemaChange> schemaChanges() {
        return drain().stream()
                .filter(Change.SchemaChange.class::isInstance)
                .map(Change.SchemaChange.class::cast)
                .toList();
    }

    List<String> statements() {
        return schemaChanges().stream().map(Change.SchemaChange::statement).toList();
    }

    void replayFrom(Twin source) {
        source.schemaChanges().forEach(change -> replay(change, true));
    }

    SchemaReplayer.Outcome replay(Change.SchemaChange change, boolean wins) {
        if (change.standalone()) {
            return replayer.replay(change, NOTHING_SEEN, time -> wins);
        }
        AtomicReference<SchemaReplayer.Outcome> outcome = new AtomicReference<>();
        session.inTransaction(() -> {
            outcome.set(replayer.replay(change, NOTHING_SEEN, time -> wins));
            runAs.release();
        });
        return outcome.get();
    }

    @Override
    public void close() {
        session.close();
        database.close();
    }
}
