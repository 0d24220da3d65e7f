package dev.gemel.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stands between a client and a loopback port, and fails as networks do. */
public final class TcpProxy implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TcpProxy.class);

    private final ServerSocket listener;
    private final int targetPort;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private volatile Welcome welcome = Welcome.PASS;

    private enum Welcome {
        PASS,
        REFUSE,
        IGNORE
    }

    private TcpProxy(int targetPort) throws IOException {
        this.targetPort = targetPort;
        listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    }

    public static TcpProxy to(int targetPort) {
        try {
            TcpProxy proxy = new TcpProxy(targetPort);
            inBackground(proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A loopback port that nothing listens on just now. */
    public static int freePort() {
        try (TcpProxy probe = new TcpProxy(0)) {
            return probe.port();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The database's URL through this proxy. */
    public String url(Database database) {
        return database.url().replace(":" + targetPort + "/", ":" + port() + "/");
    }

    /** Closes the open connections at both ends. */
    public void cut() {
        links.forEach(Link::close);
    }

    /** The open connections go silent for good: neither end hears another byte, nor that the other has left. */
    public void hang() {
        links.forEach(link -> link.silent = true);
    }

    /** Closes new connections at once, until {@link #heal}. */
    public void refuseNew() {
        welcome = Welcome.REFUSE;
    }

    /** Accepts new connections and never answers, until {@link #heal}. */
    public void hangNew() {
        welcome = Welcome.IGNORE;
    }

    /** Lets new connections through again. */
    public void heal() {
        welcome = Welcome.PASS;
    }

    @Override
    public void close() {
        closeQuietly(listener);
        cut();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                new Link(listener.accept()).open();
            } catch (IOException e) {
                LOG.debug("No connection", e);
            }
        }
    }

    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean silent;

        Link(Socket client) {
            this.client = client;
        }

        void open() throws IOException {
            links.add(this);
            Welcome now = welcome;
            if (now == Welcome.REFUSE) {
                close();
            } else if (now == Welcome.PASS) {
                try {
                    server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), targetPort));
                } catch (IOException e) {
                    close();
                    throw e;
                }
                inBackground(() -> pump(client, server));
                inBackground(() -> pump(server, client));
            }
        }

        private void pump(Socket from, Socket to) {
            byte[] buffer = new byte[64 << 10];
            try {
                to.setTcpNoDelay(true);
                for (int count = from.getInputStream().read(buffer);
                        count >= 0 && !silent;
                        count = from.getInputStream().read(buffer)) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            } catch (IOException e) {
                LOG.debug("The connection ended", e);
            }
            if (!silent) {
                close();
            }
        }

        void close() {
            closeQuietly(client);
            closeQuietly(server);
            links.remove(this);
        }
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("Closing failed", e);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "proxy");
        thread.setDaemon(true);
        thread.start();
    }
}
