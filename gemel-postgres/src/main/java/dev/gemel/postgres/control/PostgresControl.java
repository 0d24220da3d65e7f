package dev.gemel.postgres.control;

import dev.gemel.core.engine.Console;
import dev.gemel.core.engine.Control;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.Session;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/** One connection to a node's {@code gemel} schema. */
public final class PostgresControl implements Control {
    /** A server that hangs must fail the call, so that the caller can connect again. */
    private static final Duration SILENCE = Duration.ofSeconds(60);

    private final Session session;

    public PostgresControl(Connector connector) {
        // A commit is not decoded before it is flushed, and a token must not be lost in a crash.
        session = connector.open("control", Map.of("synchronous_commit", "local", "jit", "off"));
        session.call(connection -> {
            connection.setNetworkTimeout(Runnable::run, (int) SILENCE.toMillis());
            return true;
        });
    }

    @Override
    public boolean isReady() {
        return PostgresConsole.isInstalled(session) && session.is("SELECT state = 'ready' FROM gemel.node");
    }

    @Override
    public UUID sendToken() {
        UUID token = UUID.randomUUID();
        session.update("INSERT INTO gemel.event VALUES ('token', ?)", token.toString());
        return token;
    }

    @Override
    public boolean hasToken(UUID token) {
        return session.is("SELECT true FROM gemel.token WHERE id = ?", token);
    }

    @Override
    public Console console() {
        return new PostgresConsole(session);
    }

    @Override
    public void close() {
        session.close();
    }
}
