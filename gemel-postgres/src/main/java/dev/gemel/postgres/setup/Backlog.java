package dev.gemel.postgres.setup;

import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.connect.PostgresException;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;

/** Tells from the two nodes alone whether one has changes that the other has not applied. */
final class Backlog {
    private static final String INSTALLED = "SELECT to_regclass('gemel.log_reader') IS NOT NULL";

    private final Session publisher;
    private final Session subscriber;

    Backlog(Session publisher, Session subscriber) {
        this.publisher = publisher;
        this.subscriber = subscriber;
    }

    boolean exists(String subscription) {
        if (!publisher.is(INSTALLED) || !subscriber.is(INSTALLED)) {
            return false;
        }
        return subscriber
                .first("SELECT position FROM gemel.subscription WHERE name = ?", row -> row.getLong(1), subscription)
                .filter(this::isAfter)
                .isPresent();
    }

    private boolean isAfter(long applied) {
        if (publisher.is("SELECT released_last > ? FROM gemel.log_reader", applied)) {
            return true;
        }
        try {
            return publisher.is(Sql.resource(Backlog.class, "backlog.sql"), applied);
        } catch (PostgresException e) {
            if (e.kind() == GemelException.Kind.UNAVAILABLE) {
                throw e;
            }
            // A slot that is in use has a reader at work; of one that is lost, nobody can say what it held.
            return e.kind() != GemelException.Kind.BUSY;
        }
    }
}
