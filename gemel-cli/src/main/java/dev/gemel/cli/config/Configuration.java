package dev.gemel.cli.config;

import dev.gemel.core.topology.Topology;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;

/**
 * What a configuration file says.
 *
 * @param urls each node's connection string, which may hold a password
 * @param store the store's folder
 * @param monitor where the monitor listens, not yet resolved
 */
public record Configuration(Topology topology, Map<String, String> urls, Path store, InetSocketAddress monitor) {
    @Override
    public String toString() {
        return "nodes " + topology.nodes().keySet();
    }
}
