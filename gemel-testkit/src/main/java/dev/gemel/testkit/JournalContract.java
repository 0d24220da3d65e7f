package dev.gemel.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.store.Alert;
import dev.gemel.core.store.AlertLog;
import dev.gemel.core.store.AlertLog.Kept;
import dev.gemel.core.store.AlertLog.Notice;
import dev.gemel.core.store.History.Entry;
import dev.gemel.core.store.History.Event;
import dev.gemel.core.store.JobLog;
import dev.gemel.core.store.Journal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What every {@link Journal} must do. A store's test inherits it. */
public abstract class JournalContract {
    private static final Alert LATE = Alert.of(Alert.Kind.LATENCY, "a-to-b", "a", "it is late", "Wait.");

    /** A view of the same journal for the length of one test, which is empty at its start. */
    protected abstract Journal journal();

    private static Instant at(long seconds) {
        return Instant.ofEpochSecond(seconds);
    }

    protected static Entry entry(long seconds, String agent, Event event, String process) {
        return new Entry(at(seconds), agent, "a", event, process, "it's «" + seconds + "»");
    }

    @Test
    void aNewOrDiscardedJournalIsEmpty() {
        for (int round = 0; round < 2; round++) {
            assertThat(journal().history().newest(null, 10)).isEmpty();
            assertThat(journal().history().unended()).isEmpty();
            assertThat(journal().jobs().results()).isEmpty();
            assertThat(journal().alerts().firing()).isEmpty();
            journal().history().record(List.of(entry(1, "x", Event.START, "p")));
            journal().alerts().fire(LATE, at(1), true);
            journal().discard();
        }
    }

    @Test
    void historyKnowsWhatHasNotEndedEvenWhenItIsOld() {
        Entry lasting = entry(2, "x", Event.PROGRESS, "p");
        Entry stop = entry(4, "y", Event.STOP, "p");
        Entry trace = entry(9, "y", Event.TRACE, "");
        journal()
                .history()
                .record(List.of(
                        entry(1, "x", Event.START, "p"), lasting, entry(3, "y", Event.START, "p"), stop, trace));

        assertThat(journal().history().newest(null, 2)).containsExactly(trace, stop);
        assertThat(journal().history().newest("x", 1)).containsExactly(lasting);
        assertThat(journal().history().unended()).containsExactly(lasting);
        assertThat(journal().history().forget(at(9))).isEqualTo(3);
        assertThat(journal().history().newest(null, 10)).containsExactly(trace, lasting);
    }

    @Test
    void aStopStillCountsAfterTheClockWentBack() {
        journal().history().record(List.of(entry(9, "x", Event.START, "p"), entry(1, "x", Event.STOP, "p")));

        journal().history().forget(at(5));

        assertThat(journal().history().unended()).isEmpty();
    }

    @Test
    void aJobKeepsItsLastResult() {
        JobLog.Result last = new JobLog.Result(at(2), Duration.ofMillis(7), JobLog.Ending.FAILED, "no");
        journal().jobs().save("job", new JobLog.Result(at(1), Duration.ZERO, JobLog.Ending.RUNNING, ""));
        journal().jobs().save("job", last);

        assertThat(journal().jobs().results()).isEqualTo(Map.of("job", last));
    }

    @Test
    void anAlertFiresOnceClearsAndIsKept() {
        AlertLog alerts = journal().alerts();
        assertThat(IntStream.range(0, 4)
                        .parallel()
                        .filter(i -> journal().alerts().fire(LATE, at(1), true))
                        .count())
                .isOne();
        long id = alerts.firing().get(0).id();
        assertThat(alerts.clear(id, at(2))).isTrue();
        assertThat(alerts.clear(id, at(3))).isFalse();
        assertThat(alerts.fire(LATE, at(4), false)).isTrue();

        Kept first = new Kept(id, LATE, at(1), at(2));
        assertThat(alerts.cleared(5)).containsExactly(first);
        assertThat(alerts.unsent()).containsExactly(new Notice(first, false), new Notice(first, true));
        alerts.sent(new Notice(first, false));
        assertThat(alerts.unsent()).containsExactly(new Notice(first, true));
        alerts.sent(new Notice(first, true));
        assertThat(alerts.unsent()).isEmpty();
        assertThat(alerts.forget(at(100))).isOne();
        assertThat(alerts.firing()).extracting(Kept::firedAt).containsExactly(at(4));
    }

    @Test
    void aNameHasOneHolderAtATime() {
        try (Journal.Claim claim = journal().claim("job").orElseThrow()) {
            assertThat(claim.isHeld()).isTrue();
            assertThat(journal().claim("job")).isEmpty();
            journal().claim("another/job").orElseThrow().retire();
        }
        try (Journal.Claim claim = journal().claim("job").orElseThrow()) {
            journal().discard();
            assertThat(claim.isHeld()).isFalse();
        }
    }
}
