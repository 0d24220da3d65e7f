package dev.gemel.core.jobs;

import dev.gemel.core.change.Position;
import dev.gemel.core.control.Switchboard;
import dev.gemel.core.engine.Bookmarks.Bookmark;
import dev.gemel.core.engine.Control;
import dev.gemel.core.store.LogHead;
import dev.gemel.core.topology.Channel;
import java.util.List;
import java.util.stream.Stream;

/** How far all notifications have come, by the nodes that they read. */
final class NotificationHolds {
    private final List<Channel> channels;
    private final Switchboard.Answers<List<Hold>> answers;

    private record Hold(Channel channel, Bookmark bookmark) {}

    /** To be made after the logs' heads were read, so that one that is enrolled meanwhile starts after those. */
    NotificationHolds(Site site) throws InterruptedException {
        channels = site.topology().channels();
        answers = site.nodes()
                .ask(
                        channels.stream().map(Channel::home).distinct().toList(),
                        RollCall.PATIENCE,
                        (node, control) -> site.topology().channelsIn(node).stream()
                                .flatMap(channel -> hold(channel, control))
                                .toList());
    }

    private static Stream<Hold> hold(Channel channel, Control home) {
        return home.bookmarks().of(channel).map(bookmark -> new Hold(channel, bookmark)).stream();
    }

    /** Up to where none needs a node's log any more. One whose home is silent may need all of it. */
    Position passed(String node, LogHead head) {
        if (channels.stream()
                .anyMatch(channel ->
                        channel.source().equals(node) && answers.missing().containsKey(channel.home()))) {
            return Position.NONE;
        }
        return answers.given().values().stream()
                .flatMap(List::stream)
                .filter(hold -> hold.channel().source().equals(node))
                .map(hold -> hold.bookmark().history().equals(head.history())
                        ? hold.bookmark().done().passed()
                        : Position.NONE)
                .reduce(head.last(), Position::min);
    }
}
