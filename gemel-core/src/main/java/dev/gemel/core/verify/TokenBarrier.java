package dev.gemel.core.verify;

import dev.gemel.core.engine.Control;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Sends tokens, and waits for them. */
final class TokenBarrier implements Barrier {
    private static final Duration SHORTEST_REST = Duration.ofMillis(5);
    private static final Duration LONGEST_REST = Duration.ofMillis(250);

    private final Supplier<BooleanSupplier> sending;
    private final Duration patience;
    private final Predicate<Duration> rest;

    /** Passes a token each way. */
    TokenBarrier(Pair<Control> twins, Duration patience, Predicate<Duration> rest) {
        this(() -> sendBothWays(twins), patience, rest);
    }

    /**
     * @param sending sends tokens, and gives the test of whether they have arrived
     * @param rest waits for the given time, and tells whether there is a point in waiting on
     */
    TokenBarrier(Supplier<BooleanSupplier> sending, Duration patience, Predicate<Duration> rest) {
        this.sending = sending;
        this.patience = patience;
        this.rest = rest;
    }

    private static BooleanSupplier sendBothWays(Pair<Control> twins) {
        Pair<UUID> tokens = twins.map(Control::sendToken);
        return () -> twins.second().hasToken(tokens.first()) && twins.first().hasToken(tokens.second());
    }

    @Override
    public boolean pass() {
        BooleanSupplier arrived = sending.get();
        Duration waited = Duration.ZERO;
        while (!arrived.getAsBoolean()) {
            Duration pause = Collections.min(List.of(SHORTEST_REST.plus(waited.dividedBy(8)), LONGEST_REST));
            if (waited.compareTo(patience) >= 0 || !rest.test(pause)) {
                return false;
            }
            waited = waited.plus(pause);
        }
        return true;
    }
}
