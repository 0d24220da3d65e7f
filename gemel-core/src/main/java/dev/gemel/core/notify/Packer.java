package dev.gemel.core.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gemel.core.change.Place;
import dev.gemel.core.change.Position;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.tail.Event;
import dev.gemel.core.topology.Channel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Cuts the changes up to a goal into deliveries. Started again from the end of one, it makes the same next one. */
final class Packer {
    /** Leaves room for the rest of the document in the megabyte that many web servers allow. */
    private static final int CHANGES_BYTES = 1_000_000;

    private final Channel channel;
    private final UUID history;
    private final Selection selection;
    private final Format format;
    private final Position goal;
    private Place packed;
    private @Nullable Event left;

    /** The selection starts after {@code done}. */
    Packer(Channel channel, UUID history, Selection selection, Format format, Place done, Position goal) {
        this.channel = channel;
        this.history = history;
        this.selection = selection;
        this.format = format;
        this.goal = goal;
        packed = done;
    }

    /** Where the last delivery ends. */
    Place packed() {
        return packed;
    }

    /** It is empty if the notification has been changed, and no longer wants any of the changes. */
    Delivery next() {
        Place from = packed;
        Map<String, Long> counts = new TreeMap<>();
        List<String> changes = new ArrayList<>();
        long bytes = 0;
        for (Event event = take(); event != null; event = take()) {
            if (channel.notification().rows()) {
                String text = format.change(event);
                bytes += text.length() + 1;
                if (bytes > CHANGES_BYTES && !changes.isEmpty()) {
                    left = event;
                    return new Delivery(id(from), channel, counts, changes, true);
                }
                changes.add(text);
            }
            counts.merge(requireNonNull(event.table()).name().toString(), 1L, Long::sum);
            packed = event.place();
        }
        packed = Place.endOf(goal);
        return new Delivery(id(from), channel, counts, changes, false);
    }

    /** Null at the goal. */
    private @Nullable Event take() {
        Event event = left;
        left = null;
        while (event == null || event.isCommit()) {
            event = selection.next(Duration.ZERO);
            if (event == null) {
                throw new GemelException(
                        GemelException.Kind.UNAVAILABLE,
                        "the store does not yet hold again the changes that it was sending",
                        "See what `gemel status` says of " + channel.source() + ".");
            }
            if (event.place().position().isAfter(goal) || event.place().equals(Place.endOf(goal))) {
                return null;
            }
        }
        return event;
    }

    private String id(Place from) {
        String identity = "%s %s %s %s %s %s"
                .formatted(
                        history,
                        channel.notification().name(),
                        from.position().value(),
                        from.ordinal(),
                        packed.position().value(),
                        packed.ordinal());
        return UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString();
    }
}
