package dev.gemel.postgres.broker;

import dev.gemel.core.broker.QueueLine;
import dev.gemel.core.error.Problem;
import dev.gemel.postgres.connect.Connector;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A session with no origin and the usual triggers, so that what a procedure writes replicates like any user's work. */
final class PostgresQueue extends BrokerLine implements QueueLine {
    private final int queue;

    PostgresQueue(Connector connector, int queue) {
        super(connector.open("activation", Map.of("gemel.activating", "on")));
        this.queue = queue;
    }

    @Override
    public int busyGroups(int most) {
        return (int) session.number("SELECT gemel.broker_busy_groups(?, ?)", queue, most);
    }

    @Override
    public Optional<String> head() {
        return texts("SELECT head FROM gemel.broker_head(?) head WHERE head IS NOT NULL", queue).stream()
                .findFirst();
    }

    @Override
    public void await(Duration patience) {
        await(queue, () -> head().isPresent(), patience);
    }

    @Override
    public boolean activate(String role) {
        return session.is("SELECT gemel.broker_activate(?, ?)", queue, role);
    }

    @Override
    public void alert(boolean external, @Nullable Problem problem) {
        session.update(
                "SELECT gemel.broker_report(?, ?, ?, ?)",
                queue,
                external ? "external activation" : "activation",
                problem == null ? null : problem.message(),
                problem == null ? null : problem.remedy());
    }
}
