package dev.gemel.core.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.engine.Sequences.Changes;
import dev.gemel.core.engine.Sequences.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClaimsTest {
    private static final long STRIPE = 1_000_000;

    private Instant now = Instant.EPOCH;
    private final Claims claims = new Claims(() -> now);

    @Test
    void theTwinThatLagsIsPulledOnce() {
        see(0, interleaved(101));
        see(1, interleaved(2));
        assertThat(claims.moves(0)).isEmpty();
        assertThat(claims.moves(1)).containsExactly(Map.entry("s", 101L));
        claims.moved(1, interleaved(100), 101);
        assertThat(claims.moves(1)).isEmpty();
    }

    @Test
    void aSequenceThatArrivesLaterIsPulledThen() {
        see(0, interleaved(101));
        assertThat(claims.moves(1)).isEmpty();
        see(1, interleaved(0));
        assertThat(claims.moves(1)).containsEntry("s", 101L);
    }

    @Test
    void aRestartIsNotUndoneWhileItCrosses() {
        see(0, interleaved(101));
        see(1, interleaved(102));
        see(0, interleaved(21));
        assertThat(claims.moves(0)).isEmpty();
        see(1, interleaved(0));
        assertThat(claims.moves(1)).containsEntry("s", 21L);
        now = now.plus(Claims.GRACE);
        assertThat(claims.moves(0)).isEmpty();
    }

    @Test
    void aSequenceSetBackOnOneTwinRejoinsTheOther() {
        see(0, interleaved(101));
        see(1, interleaved(102));
        see(0, interleaved(1));
        assertThat(claims.moves(0)).isEmpty();
        now = now.plus(Claims.GRACE);
        assertThat(claims.moves(0)).containsEntry("s", 102L);
    }

    @Test
    void keysLoadedIntoAStripeStayClaimedWhileItsTwinIsDown() {
        see(1, pooled(100, true));
        claims.moved(1, pooled(STRIPE + 1, false), claims.moves(1).get("s"));
        see(0, pooled(0, false));
        assertThat(claims.moves(0)).containsEntry("s", 100L);
    }

    @Test
    void aPoolSetIntoTheOtherStripeResumesWhereItWas() {
        see(1, pooled(STRIPE + 500, false));
        see(1, pooled(100, true));
        assertThat(claims.moves(1)).containsEntry("s", STRIPE + 500);
    }

    @Test
    void onlyAUsersLeapPullsTheOtherPool() {
        see(0, pooled(1, false));
        see(1, pooled(STRIPE + 1, false));
        claims.moved(0, pooled(2 * STRIPE + 1, false), Long.MIN_VALUE);
        see(0, pooled(2 * STRIPE + 51, false));
        assertThat(claims.moves(1)).isEmpty();
        see(0, pooled(2 * STRIPE + STRIPE / 2, false));
        assertThat(claims.moves(1)).containsEntry("s", 2 * STRIPE + STRIPE / 2);
    }

    private void see(int rank, State state) {
        claims.saw(rank, new Changes(List.of(state), List.of()));
    }

    private static State interleaved(long reached) {
        return new State("s", 1, reached, reached, 0, false);
    }

    private static State pooled(long reached, boolean astray) {
        return new State("s", 1, reached, astray ? reached : -1, STRIPE, astray);
    }
}
