package dev.gemel.core.notify;

import dev.gemel.core.agent.Shift;
import dev.gemel.core.change.Place;
import dev.gemel.core.change.Position;
import dev.gemel.core.engine.Bookmarks;
import dev.gemel.core.engine.Bookmarks.Bookmark;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.store.ChangeLog;
import dev.gemel.core.tail.Event;
import dev.gemel.core.topology.Channel;
import dev.gemel.core.topology.Notification;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * One channel at work. It reads the store twice, so that nothing waits in memory: once to count changes until they are
 * due, and once more, after recording that goal, to send them.
 */
final class Dispatch {
    private static final Duration TENDING = Duration.ofSeconds(1);
    private static final int TENDS_BETWEEN_LOOKS = 5;

    private final Office office;
    private final Channel channel;
    private final Bookmarks bookmarks;
    private final ChangeLog log;
    private final Function<Place, Selection> selections;
    private final Shift shift;
    private final BooleanSupplier goesOn;
    private final UUID history;
    private Place recorded;
    private Place done;
    private long idleTends;

    Dispatch(
            Office office,
            Channel channel,
            Bookmarks bookmarks,
            ChangeLog log,
            Function<Place, Selection> selections,
            Shift shift,
            BooleanSupplier goesOn) {
        this.office = office;
        this.channel = channel;
        this.bookmarks = bookmarks;
        this.log = log;
        this.selections = selections;
        this.shift = shift;
        this.goesOn = goesOn;
        Bookmark start = bookmark(bookmarks, channel);
        history = start.history();
        recorded = start.done();
        done = start.done();
    }

    static Bookmark bookmark(Bookmarks bookmarks, Channel channel) {
        return bookmarks
                .of(channel)
                .orElseThrow(() -> new GemelException(
                        GemelException.Kind.UNAVAILABLE,
                        "node " + channel.home() + " has lost its record of it",
                        "Let every `gemel run` on these nodes use the same configuration."));
    }

    void run() {
        Bookmark start = bookmark(bookmarks, channel);
        if (start.isSending()) {
            send(start.goal());
        }
        Selection scout = selections.apply(done);
        Tally tally = new Tally(channel.notification().trigger());
        Position counted = done.position();
        Instant tended = Instant.MIN;
        Duration patience = Duration.ZERO;
        while (goesOn.getAsBoolean()) {
            Event event = scout.next(patience);
            if (event != null && !event.isCommit()) {
                tally.add();
                continue;
            }
            if (event != null) {
                counted = event.place().position();
                done = tally.isEmpty() ? event.place() : done;
            }
            Instant now = office.clock().instant();
            boolean tending = now.isBefore(tended) || !now.isBefore(tended.plus(TENDING));
            if (tally.isDue(now, event == null) || (tending && !tally.isEmpty() && isOld(now))) {
                move(counted, 0);
                send(counted);
                tally.reset();
            } else if (tending) {
                tend();
                tended = now;
            }
            patience = tally.patience(now, TENDING);
        }
        // While Gemel is stopped, what was passed over must not count as waiting.
        if (tally.isEmpty() && !done.equals(recorded)) {
            move(Position.NONE, 0);
        }
    }

    /** Changes that wait for a number, or for a quiet that never comes, must not outlast the retention. */
    private boolean isOld(Instant now) {
        return log.storedAt(done.passed())
                .filter(stored -> stored.plus(office.retention().dividedBy(2)).isBefore(now))
                .isPresent();
    }

    private void tend() {
        if (!done.equals(recorded)) {
            move(Position.NONE, 0);
        } else if (++idleTends % TENDS_BETWEEN_LOOKS == 0) {
            // Shows that the connection, and so the lock, is still there.
            bookmark(bookmarks, channel);
        }
        shift.working();
    }

    private void send(Position goal) {
        Packer packer = new Packer(channel, history, selections.apply(done), office.format(), done, goal);
        while (goal.isAfter(done.passed())) {
            Delivery delivery = packer.next();
            Bookmark orders = bookmark(bookmarks, channel);
            while (orders.paused() && goesOn.getAsBoolean()) {
                shift.working();
                shift.rest(TENDING);
                orders = bookmark(bookmarks, channel);
            }
            if (!goesOn.getAsBoolean()) {
                return;
            }
            done = packer.packed();
            if (orders.skip() || delivery.count() == 0) {
                move(goal, 0);
            } else {
                deliver(delivery, goal);
            }
            shift.working();
        }
    }

    private void deliver(Delivery delivery, Position goal) {
        String json = office.format().delivery(delivery);
        Runnable move = () -> move(goal, delivery.count());
        Notification.Receiver receiver = channel.notification().receiver();
        if (receiver instanceof Notification.Outside outside) {
            try {
                shift.atLength(() -> outside.outlet().deliver(delivery.id(), json));
            } catch (GemelException failure) {
                throw retried(failure, failure.remedy());
            }
            move.run();
        } else if (receiver instanceof Notification.Service service) {
            try {
                bookmarks.send(channel, service, json, move);
            } catch (GemelException failure) {
                throw failure.isTransient()
                        ? failure
                        : retried(
                                failure,
                                "Let service " + service.name() + " on " + service.node() + " accept JSON of type "
                                        + service.messageType() + " under contract " + service.contract() + ".");
            }
        }
    }

    /** Even a refusal is tried again, since a receiver that has been mended does not say so. */
    private GemelException retried(GemelException failure, String remedy) {
        return new GemelException(
                GemelException.Kind.UNAVAILABLE,
                failure.getMessage(),
                remedy + " `gemel skip " + channel.notification().name() + "` drops the delivery.",
                failure);
    }

    private void move(Position goal, long sent) {
        bookmarks.move(channel, history, done, goal, sent);
        recorded = done;
    }
}
