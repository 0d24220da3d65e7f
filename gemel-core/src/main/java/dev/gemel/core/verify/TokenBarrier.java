package dev.gemel.core.verify;

import dev.gemel.core.engine.Control;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;

/** Passes a token each way. */
final class TokenBarrier implements Barrier {
    private static final Duration SHORTEST_REST = Duration.ofMillis(5);
    private static final Duration LONGEST_REST = Duration.ofMillis(250);

    private final Pair<Control> twins;
    private final Duration patience;
    private final Predicate<Duration> rest;

    /** {@code rest} waits for the given time, and tells whether there is a point in waiting on. */
    TokenBarrier(Pair<Control> twins, Duration patience, Predicate<Duration> rest) {
        this.twins = twins;
        this.patience = patience;
        this.rest = rest;
    }

    @Override
    public boolean pass() {
        Pair<UUID> tokens = twins.map(Control::sendToken);
        Duration waited = Duration.ZERO;
        while (!twins.second().hasToken(tokens.first()) || !twins.first().hasToken(tokens.second())) {
            Duration pause = Collections.min(List.of(SHORTEST_REST.plus(waited.dividedBy(8)), LONGEST_REST));
            if (waited.compareTo(patience) >= 0 || !rest.test(pause)) {
                return false;
            }
            waited = waited.plus(pause);
        }
        return true;
    }
}
