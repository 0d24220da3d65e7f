package dev.gemel.postgres.control;

import dev.gemel.core.engine.AgentState;
import dev.gemel.core.engine.ConflictLog;
import dev.gemel.core.engine.Console;
import dev.gemel.core.engine.NodeState;
import dev.gemel.core.error.Problem;
import dev.gemel.postgres.connect.Locks;
import dev.gemel.postgres.connect.Session;
import java.util.List;
import java.util.Optional;

/** Reads agents' reports from, and writes their orders to, {@code gemel.agent}. */
final class PostgresConsole implements Console {
    private final Session session;

    PostgresConsole(Session session) {
        this.session = session;
    }

    static boolean isInstalled(Session session) {
        return session.is("SELECT to_regclass('gemel.node') IS NOT NULL");
    }

    @Override
    public Optional<NodeState> state() {
        if (!isInstalled(session)) {
            return Optional.empty();
        }
        return new NodeStateReader(session).read(agents());
    }

    @Override
    public List<AgentState> agents() {
        return session.query("SELECT name FROM gemel.agent ORDER BY name", row -> row.getString(1)).stream()
                .map(this::agent)
                .toList();
    }

    @Override
    public AgentState agent(String name) {
        boolean alive = Locks.isHeld(session, name);
        return session.first(
                        "SELECT paused, blocked, problem, coalesce(remedy, '') FROM gemel.agent WHERE name = ?",
                        row -> new AgentState(
                                name,
                                alive,
                                row.getBoolean(1),
                                row.getBoolean(2),
                                row.getString(3) == null ? null : new Problem(row.getString(3), row.getString(4))),
                        name)
                .orElse(AgentState.silent(name, alive));
    }

    @Override
    public Optional<Span> rechecks() {
        return session.first(
                "SELECT min(id), max(id) FROM gemel.recheck HAVING min(id) IS NOT NULL",
                row -> new Span(row.getLong(1), row.getLong(2)));
    }

    @Override
    public void pause(String agent) {
        session.update(
                "INSERT INTO gemel.agent (name, paused) VALUES (?, true) ON CONFLICT (name) DO UPDATE SET paused = true",
                agent);
    }

    @Override
    public void resume(String agent) {
        session.update("UPDATE gemel.agent SET paused = false, blocked = false WHERE name = ?", agent);
    }

    @Override
    public Optional<String> skip(String subscription) {
        return session.first("""
                WITH unblocked AS (
                    UPDATE gemel.agent SET blocked = false
                    WHERE name = ? AND blocked AND at_position IS NOT NULL AND at_ordinal IS NOT NULL
                    RETURNING name, at_position, at_ordinal, coalesce(problem, '') AS problem),
                recorded AS (
                    INSERT INTO gemel.skipped (subscription, position, ordinal, problem)
                    SELECT * FROM unblocked ON CONFLICT DO NOTHING)
                SELECT problem FROM unblocked""", row -> row.getString(1), subscription);
    }

    @Override
    public ConflictLog conflictLog() {
        return new PostgresConflictLog(session);
    }
}
