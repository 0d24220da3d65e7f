package dev.gemel.postgres.setup;

import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Remembers the sessions that it opens, so that another thread can cut them all. */
final class Connections implements Connector {
    private final Connector connector;
    private final List<Session> opened = new ArrayList<>();
    private boolean aborted;

    Connections(Connector connector) {
        this.connector = connector;
    }

    @Override
    public String node() {
        return connector.node();
    }

    @Override
    public String address() {
        return connector.address();
    }

    @Override
    public Session open(String purpose, Map<String, String> settings) {
        return keep(connector.open(purpose, settings));
    }

    @Override
    public Session openReplication(String purpose, Map<String, String> settings) {
        return keep(connector.openReplication(purpose, settings));
    }

    @Override
    public Map<String, String> libpqEnvironment() {
        return connector.libpqEnvironment();
    }

    private synchronized Session keep(Session session) {
        opened.add(session);
        if (aborted) {
            session.abort();
        }
        return session;
    }

    synchronized void abort() {
        aborted = true;
        opened.forEach(Session::abort);
        opened.clear();
    }
}
