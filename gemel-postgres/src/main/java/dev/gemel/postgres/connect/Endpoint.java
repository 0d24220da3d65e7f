package dev.gemel.postgres.connect;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * One server of a node's URL.
 *
 * @param host a name, an IP address, or the folder of a Unix-domain socket
 * @param address the IP address to use instead of looking the host up; empty for none
 */
record Endpoint(String host, String address, int port) {
    /** Where Debian and Red Hat, and then PostgreSQL's own builds, keep the socket. */
    static final List<String> SOCKET_FOLDERS = List.of("/var/run/postgresql", "/tmp");

    /** What a URL with no host means. */
    static Endpoint local(int port) {
        return SOCKET_FOLDERS.stream()
                .map(folder -> new Endpoint(folder, "", port))
                .filter(endpoint -> Files.exists(endpoint.socketFile()))
                .findFirst()
                .orElse(new Endpoint("localhost", "", port));
    }

    boolean isUnixSocket() {
        return host.startsWith("/") && address.isEmpty();
    }

    Path socketFile() {
        return Path.of(host, ".s.PGSQL." + port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
