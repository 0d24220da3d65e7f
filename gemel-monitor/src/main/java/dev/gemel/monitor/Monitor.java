package dev.gemel.monitor;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.control.Status;
import io.javalin.Javalin;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP server. It starts in the background and keeps trying, so that it never holds replication up. */
public final class Monitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    private static final Duration RETRY = Duration.ofSeconds(2);

    private final InetSocketAddress address;
    private final StatusSource source;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread thread = new Thread(this::serve, "monitor");

    private Monitor(InetSocketAddress address, StatusSource source) {
        this.address = address;
        this.source = source;
    }

    public static Monitor start(InetSocketAddress address, StatusSource source) {
        Monitor monitor = new Monitor(address, source);
        monitor.thread.setDaemon(true);
        monitor.thread.start();
        return monitor;
    }

    /** Serves on a free loopback port and stops at once, which loads the server's classes. */
    public static void rehearse() {
        new Monitor(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), () -> {
                    throw new IllegalStateException("a rehearsal has no status");
                })
                .listen()
                .stop();
    }

    private void serve() {
        String reported = "";
        try {
            do {
                try {
                    Javalin server = listen();
                    try {
                        LOG.info("The monitor serves http://{}/health", where(server.port()));
                        closed.await();
                    } finally {
                        server.stop();
                    }
                } catch (RuntimeException e) {
                    String cause = rootCause(e);
                    if (!cause.equals(reported)) {
                        LOG.error(
                                "The monitor cannot listen on {}: {}. Replication goes on, and the monitor keeps"
                                        + " trying. Free the port, or set another with monitor.listen.",
                                where(address.getPort()),
                                cause);
                    }
                    reported = cause;
                }
            } while (!closed.await(RETRY.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Javalin listen() {
        return Javalin.create(config -> {
                    config.startup.showJavalinBanner = false;
                    config.startup.showOldJavalinVersionWarning = false;
                    config.startup.startupWatcherEnabled = false;
                    config.routes.get("/health", this::health);
                    // Javalin would answer HEAD with 200, whatever GET says.
                    config.routes.head("/health", this::health);
                })
                .start(address.getHostString(), address.getPort());
    }

    /** Names and states only: problems quote rows and statements, and this page needs no login. */
    private void health(Context request) throws InterruptedException {
        Status status = source.read();
        String nodes = status.nodes().stream()
                .map(node -> member(node.name(), node.state().label()))
                .collect(joining(","));
        String subscriptions = status.subscriptions().stream()
                .map(each -> member(each.subscription().name(), each.state().label()))
                .collect(joining(","));
        request.status(status.healthy() ? HttpStatus.OK : HttpStatus.SERVICE_UNAVAILABLE)
                .header("Cache-Control", "no-store")
                .contentType(ContentType.APPLICATION_JSON)
                .result("{\"healthy\":" + status.healthy() + ",\"problems\":"
                        + status.problems().size() + ",\"nodes\":{" + nodes + "},\"subscriptions\":{" + subscriptions
                        + "}}\n");
    }

    /** The configuration allows no character in a name that JSON would have to escape. */
    private static String member(String name, String state) {
        return '"' + name + "\":\"" + state + '"';
    }

    private String where(int port) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    private static String rootCause(Throwable error) {
        Throwable root = error;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }

    @Override
    public void close() {
        closed.countDown();
        try {
            thread.join(RETRY.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
