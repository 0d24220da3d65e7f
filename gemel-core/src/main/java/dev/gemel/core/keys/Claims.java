package dev.gemel.core.keys;

import dev.gemel.core.engine.Sequences;
import dev.gemel.core.engine.Sequences.State;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides which of the twins' sequences must move, and how far. Each twin's thread brings what it has seen. */
final class Claims {
    /**
     * How long a sequence that went back is not pulled forward again. Its restart is then on its way to the other
     * twin, and pulling would undo it on both.
     */
    static final Duration GRACE = Duration.ofMillis(1200);

    private static final long NONE = Long.MIN_VALUE;

    /** No application draws this part of a stripe between two looks. */
    private static final int LEAP_FRACTION = 16;

    private final InstantSource clock;
    private final List<Side> sides = List.of(new Side(), new Side());

    private static final class Side {
        final Map<String, State> states = new HashMap<>();
        /** Values that this twin must pass although no state shows them any more. */
        final Map<String, Long> debts = new HashMap<>();

        final Map<String, Instant> rewound = new HashMap<>();
        final Set<String> due = new LinkedHashSet<>();
    }

    Claims(InstantSource clock) {
        this.clock = clock;
    }

    /** Forgets where a twin's sequences stood, before all are read anew. */
    synchronized void forget(int rank) {
        sides.get(rank).states.clear();
    }

    synchronized void saw(int rank, Sequences.Changes changes) {
        Side own = sides.get(rank);
        Side other = sides.get(1 - rank);
        for (String name : changes.gone()) {
            own.states.remove(name);
            wentBack(own, other, name);
        }
        for (State now : changes.moved()) {
            String name = now.name();
            State before = own.states.put(name, now);
            if (before != null && before.id() != now.id()) {
                wentBack(own, other, name);
            } else if (before != null && now.reached() < before.reached()) {
                wentBack(own, other, name);
                if (now.stripe() > 0 && now.astray() && !before.astray()) {
                    // Its own next stripe is the one that it came from, whose beginning is used up.
                    own.debts.put(name, before.reached());
                }
            } else if (before != null
                    && now.stripe() > 0
                    && now.reached() - now.stripe() / LEAP_FRACTION > before.reached()) {
                other.debts.merge(name, now.reached(), Math::max);
            }
            if (now.astray()) {
                other.debts.merge(name, now.claim(), Math::max);
            }
            own.due.add(name);
            other.due.add(name);
        }
    }

    /** The sequences that a twin must move now, each with the value to pass. */
    synchronized Map<String, Long> moves(int rank) {
        Side own = sides.get(rank);
        Map<String, Long> moves = new LinkedHashMap<>();
        for (String name : List.copyOf(own.due)) {
            State state = own.states.get(name);
            State twin = sides.get(1 - rank).states.get(name);
            boolean waits = inGrace(own, name);
            long past = Math.max(own.debts.getOrDefault(name, NONE), twin == null || waits ? NONE : twin.claim());
            if (state != null && (state.astray() || past > state.reached())) {
                moves.put(name, past);
            } else if (state != null) {
                settled(own, name, state.reached());
            } else if (!waits) {
                own.due.remove(name);
                own.rewound.remove(name);
            }
        }
        return moves;
    }

    /** Notes one of the keeper's own moves, which must not be taken for a user's. */
    synchronized void moved(int rank, State now, long past) {
        Side own = sides.get(rank);
        own.states.put(now.name(), now);
        State twin = sides.get(1 - rank).states.get(now.name());
        // The other twin's thread may have brought a further claim meanwhile.
        if (Math.max(own.debts.getOrDefault(now.name(), NONE), twin == null ? NONE : twin.claim()) <= past) {
            settled(own, now.name(), past);
        }
    }

    private void settled(Side own, String name, long passed) {
        own.debts.computeIfPresent(name, (sequence, debt) -> debt > passed ? debt : null);
        if (!inGrace(own, name)) {
            own.due.remove(name);
            own.rewound.remove(name);
        }
    }

    private void wentBack(Side own, Side other, String name) {
        other.debts.remove(name);
        if (inGrace(other, name)) {
            other.rewound.remove(name);
        } else {
            own.debts.remove(name);
            own.rewound.put(name, clock.instant());
        }
        own.due.add(name);
    }

    private boolean inGrace(Side side, String name) {
        Instant since = side.rewound.get(name);
        return since != null && Duration.between(since, clock.instant()).abs().compareTo(GRACE) < 0;
    }
}
