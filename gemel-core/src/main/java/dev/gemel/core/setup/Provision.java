package dev.gemel.core.setup;

import dev.gemel.core.engine.Installer;
import dev.gemel.core.engine.Publishing;
import dev.gemel.core.store.Store;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.Topology;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Installs in a publisher or a subscriber what the configuration asks of it. */
final class Provision {
    private static final Logger LOG = LoggerFactory.getLogger(Provision.class);

    private final Topology topology;
    private final Routes routes;
    private final Store store;

    Provision(Topology topology, Store store) {
        this.topology = topology;
        this.routes = new Routes(topology);
        this.store = store;
    }

    Store store() {
        return store;
    }

    /** Quick if there is nothing to do. {@code onOpen} is told how to cut it short from another thread. */
    void provide(String name, Consumer<Runnable> onOpen) {
        try (Installers node = new Installers(topology, List.of(name))) {
            onOpen.accept(node::abort);
            node.requireWhole();
            provide(node, name);
        }
    }

    /** {@code node} is that node alone, whose lock it keeps. */
    void provide(Installers node, String name) {
        node.lock(CopyProgress.NONE);
        Installer installer = node.installer(name);
        Publishing publishing = installer.publishing();
        List<Subscription> served = routes.from(name);
        if (routes.isTwin(name)) {
            publishing.configure(served);
            return;
        }
        if (!served.isEmpty() || !routes.into(name).isEmpty()) {
            installer.provide();
        }
        if (served.isEmpty()) {
            withdrawIfUnused(name, installer);
        } else if (publishing.hasLog()) {
            publishing.configure(served);
        } else if (routes.awaitedBy(name, installer).isEmpty()) {
            // Any sooner, the copy into this node would pass through its log for nobody.
            publishing.configure(served);
            publishing.startLog();
        }
    }

    /** A log that nobody reads would fill the node's disk. The store tells that it was this configuration's. */
    private void withdrawIfUnused(String name, Installer installer) {
        if (store.sizeBytes(name) > 0
                && installer.installation().filter(found -> found.rank() < 0).isPresent()) {
            installer.publishing().withdraw();
            store.discard(name);
            LOG.info("{} has no subscribers any more, and no longer captures changes", name);
        }
    }
}
