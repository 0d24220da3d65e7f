package dev.gemel.postgres.broker;

import dev.gemel.core.broker.Broker;
import dev.gemel.core.broker.Keeping;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.Locks;
import dev.gemel.postgres.connect.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The session that holds the broker's lock. The transmission queue's view knows it by its name. */
final class PostgresKeeping extends BrokerLine implements Keeping {
    private static final String DUTIES = Sql.resource(PostgresKeeping.class, "duties.sql");
    private static final int PURGED_AT_ONCE = 1000;

    private boolean used;

    PostgresKeeping(Connector connector) {
        // The time-out frees the lock of a process that froze.
        super(open(connector, Broker.AGENT, Map.of("idle_session_timeout", "30s")));
    }

    @Override
    public boolean isReady() {
        return PostgresBroker.isInstalled(session)
                && session.is("SELECT state = 'ready' AND name = ? FROM gemel.node", session.node());
    }

    @Override
    public void lock() {
        Locks.take(session, Broker.AGENT);
        session.execute("LISTEN gemel_broker; UPDATE gemel.broker_node SET reason = NULL WHERE reason IS NOT NULL");
    }

    @Override
    public void record(List<Peer> peers) {
        session.update(
                Sql.resource(PostgresKeeping.class, "peers.sql"),
                column(peers, Peer::name),
                column(peers, Peer::up),
                column(peers, Peer::secure),
                column(peers, Peer::rides));
    }

    private static List<@Nullable String> column(List<Peer> peers, Function<Peer, @Nullable Object> field) {
        return peers.stream()
                .<@Nullable String>map(peer -> Objects.toString(field.apply(peer), null))
                .toList();
    }

    @Override
    public Duties tend() {
        used = used || session.is("SELECT queues_made > 0 FROM gemel.broker");
        if (!used) {
            return new Duties(false, List.of(), List.of());
        }
        boolean more = true;
        while (more) {
            more = session.is("SELECT gemel.broker_tend()");
        }
        List<Queue> rows = session.query(
                DUTIES, row -> new Queue(row.getInt(1), row.getString(2), row.getString(3), row.getInt(4)));
        return new Duties(
                true,
                rows.stream().filter(row -> row.id() == 0).map(Queue::name).toList(),
                rows.stream().filter(row -> row.id() > 0).toList());
    }

    @Override
    public List<String> purge() {
        long purged = PURGED_AT_ONCE;
        while (purged == PURGED_AT_ONCE) {
            purged = session.number(
                    "SELECT gemel.broker_forget(ARRAY(SELECT handle FROM gemel.broker_finished WHERE NOT needs_consent LIMIT ?))",
                    PURGED_AT_ONCE);
        }
        return texts("SELECT DISTINCT far_node FROM gemel.broker_finished WHERE needs_consent");
    }

    @Override
    public boolean await(Duration patience) {
        return isNotifiedWithin(patience.toMillis());
    }
}
