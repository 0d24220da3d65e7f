package dev.gemel.core.setup;

import dev.gemel.core.change.Position;
import dev.gemel.core.engine.Control;
import dev.gemel.core.engine.Publishing;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.store.Store;
import dev.gemel.core.topology.Channel;
import dev.gemel.core.topology.Topology;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** Has a channel's tables captured, and only then records that it starts, so that it misses nothing from there. */
public final class Enrolment {
    private final Topology topology;
    private final Provision provision;

    public Enrolment(Topology topology, Store store) {
        this.topology = topology;
        provision = new Provision(topology, store);
    }

    /**
     * Quick if there is nothing to do. {@code onOpen} is told how to cut it short from another thread.
     *
     * @return the source's installation; empty while that has no log, because a copy into it is under way
     */
    public Optional<UUID> ensure(Channel channel, Consumer<Runnable> onOpen) {
        try (Control source = topology.node(channel.source()).openControl();
                Control other = channel.home().equals(channel.source())
                        ? null
                        : topology.node(channel.home()).openControl()) {
            Control home = other == null ? source : other;
            if (isDone(channel, home) && source.bookmarks().present().isPresent()) {
                return source.upkeep().installation();
            }
            provision.provide(channel.source(), onOpen);
            Optional<Position> present = source.bookmarks().present();
            Optional<UUID> history =
                    source.upkeep().installation().filter(any -> present.isPresent() && home.isReady());
            history.ifPresent(id -> home.bookmarks().enrol(channel, id, present.orElseThrow()));
            return history;
        }
    }

    /** Starts the lost log of a node anew. One that also replicates gets that from its subscriptions' reinitialization. */
    public void renewLog(String name) {
        try (Installers node = new Installers(topology, List.of(name))) {
            node.requireWhole();
            Publishing publishing = node.installer(name).publishing();
            if (!topology.subscriptionsOf(name).isEmpty() || !provision.hasLostLog(name, publishing)) {
                throw new GemelException(
                        GemelException.Kind.USAGE,
                        "the log of " + name + " is sound, or also serves subscriptions; nothing was changed",
                        "`gemel status` says what is needed, if anything.");
            }
            node.lock(CopyProgress.NONE);
            publishing.withdraw();
            provision.store().discard(name);
            provision.provide(node, name);
        }
    }

    /** Whether the channel's home has it on record as it is configured. */
    public static boolean isDone(Channel channel, Control home) {
        return home.bookmarks()
                .of(channel)
                .filter(found -> found.terms().equals(channel.notification().terms()))
                .isPresent();
    }
}
