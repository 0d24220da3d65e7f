package dev.gemel.core.notify;

import dev.gemel.core.agent.LogAgent;
import dev.gemel.core.agent.Shift;
import dev.gemel.core.change.Place;
import dev.gemel.core.change.Position;
import dev.gemel.core.control.Switchboard;
import dev.gemel.core.engine.Bookmarks;
import dev.gemel.core.engine.Control;
import dev.gemel.core.engine.Node;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.GemelException.Kind;
import dev.gemel.core.setup.Enrolment;
import dev.gemel.core.store.ChangeFeed;
import dev.gemel.core.store.ChangeLog;
import dev.gemel.core.tail.TableChoice;
import dev.gemel.core.tail.Tail;
import dev.gemel.core.topology.Channel;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** Runs one channel: has it enrolled, gives it the store, and words its failures. */
final class NotificationAgent implements LogAgent {
    private static final Duration WAITING_FOR_A_LOG = Duration.ofMillis(500);

    /** The supervisor's own back-off ends at a pace that is meant for a node, not for someone else's service. */
    private static final int QUICK_RETRIES = 8;

    private static final int MOST_EXTRA_SECONDS = 8;

    private final Office office;
    private final Channel channel;
    private volatile int failures;
    private volatile Place failedAt = Place.endOf(Position.NONE);

    NotificationAgent(Office office, Channel channel) {
        this.office = office;
        this.channel = channel;
    }

    @Override
    public String name() {
        return channel.agent();
    }

    @Override
    public Node home() {
        return office.topology().node(channel.home());
    }

    @Override
    public String source() {
        return channel.source();
    }

    @Override
    public void run(Shift shift, BooleanSupplier goesOn) {
        Optional<UUID> history = new Enrolment(office.topology(), office.store()).ensure(channel, shift::onEnd);
        try (Control home = home().openControl();
                ChangeLog log = office.store().open(source())) {
            if (history.isEmpty()
                    || log.head()
                            .filter(head -> head.history().equals(history.get()))
                            .isEmpty()) {
                shift.rest(WAITING_FOR_A_LOG);
                return;
            }
            Bookmarks bookmarks = home.bookmarks();
            bookmarks.lock(channel);
            try {
                backOff(Dispatch.bookmark(bookmarks, channel), shift);
                dispatch(bookmarks, log, history.get(), shift, goesOn);
            } catch (GemelException failure) {
                if (failure.kind() != Kind.GAP
                        || !Dispatch.bookmark(bookmarks, channel).skip()) {
                    throw worded(failure);
                }
                bookmarks.move(channel, history.get(), Place.endOf(ChangeFeed.start(log)), Position.NONE, 0);
            }
        }
    }

    private void backOff(Bookmarks.Bookmark bookmark, Shift shift) {
        failures = bookmark.isSending() && bookmark.done().equals(failedAt) && !bookmark.skip() ? failures + 1 : 0;
        failedAt = bookmark.done();
        shift.rest(Duration.ofSeconds(Math.max(0, Math.min(failures - QUICK_RETRIES, MOST_EXTRA_SECONDS))));
    }

    private void dispatch(Bookmarks bookmarks, ChangeLog log, UUID history, Shift shift, BooleanSupplier goesOn) {
        if (!Dispatch.bookmark(bookmarks, channel).history().equals(history)) {
            throw new GemelException(Kind.GAP, "the log of " + source() + " has started anew", "");
        }
        String where = channel.notification().where();
        try (Switchboard nodes = new Switchboard(office.topology());
                Condition condition =
                        where == null ? null : new Condition(office.topology().node(source()), where)) {
            TableChoice tables = new TableChoice(
                    channel.notification().patterns(),
                    table -> nodes.use(source(), control -> control.lookout().ancestors(table)));
            shift.onEnd(Thread.currentThread()::interrupt);
            new Dispatch(
                            office,
                            channel,
                            bookmarks,
                            log,
                            after -> new Selection(new Tail(source(), log, after), tables, condition),
                            shift,
                            goesOn)
                    .run();
        }
    }

    private GemelException worded(GemelException failure) {
        String name = channel.notification().name();
        String message = "notification " + name + ": " + failure.getMessage();
        if (failure.kind() == Kind.GAP) {
            return new GemelException(
                    Kind.GAP,
                    message,
                    "Changes waited longer than distributor.retention.max, the store was lost, or the node was reinitialized."
                            + " Bring the receiver up to date, then run `gemel skip " + name + "`.",
                    failure);
        }
        return new GemelException(
                failure.isTransient() ? Kind.UNAVAILABLE : failure.kind(), message, failure.remedy(), failure);
    }
}
