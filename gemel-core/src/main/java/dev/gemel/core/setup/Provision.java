package dev.gemel.core.setup;

import dev.gemel.core.engine.Installer;
import dev.gemel.core.engine.Publishing;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.store.ChangeLog;
import dev.gemel.core.store.Store;
import dev.gemel.core.topology.Article;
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
        List<Article> notified = topology.notified(name);
        if (routes.isTwin(name)) {
            publishing.configure(served, notified);
            return;
        }
        boolean read = !served.isEmpty() || !notified.isEmpty();
        if (read || !routes.into(name).isEmpty()) {
            installer.provide();
        }
        if (!read) {
            withdrawIfUnused(name, installer);
        } else if (publishing.hasLog()) {
            publishing.configure(served, notified);
        } else if (routes.awaitedBy(name, installer).isEmpty()) {
            // Any sooner, the copy into this node would pass through its log for nobody.
            publishing.configure(served, notified);
            publishing.startLog();
        }
    }

    /** Whether a node's log cannot be read on from where the store has it. */
    boolean hasLostLog(String name, Publishing publishing) {
        if (!publishing.hasLog()) {
            return false;
        }
        try (ChangeLog log = store.open(name)) {
            return publishing.hasLostLog(log.head());
        } catch (GemelException e) {
            if (e.isTransient()) {
                throw e;
            }
            // The store's file is damaged. A twin's is discarded with the twins' own reinitialization.
            return true;
        }
    }

    /** A log that nobody reads would fill the node's disk. The store tells that it was this configuration's. */
    private void withdrawIfUnused(String name, Installer installer) {
        if (store.sizeBytes(name) > 0
                && installer.installation().filter(found -> found.rank() < 0).isPresent()) {
            installer.publishing().configure(List.of(), List.of());
            installer.publishing().withdraw();
            store.discard(name);
            LOG.info("{} has no subscribers or notifications any more, and no longer captures changes", name);
        }
    }
}
