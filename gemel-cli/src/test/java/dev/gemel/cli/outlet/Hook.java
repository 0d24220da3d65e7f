package dev.gemel.cli.outlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntUnaryOperator;

/** A webhook's receiver on the loopback address. */
public final class Hook implements AutoCloseable {
    /** In place of a status: the request gets no answer. */
    public static final int SILENCE = 0;

    private final HttpServer server;
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private volatile IntUnaryOperator statuses = earlier -> 204;

    /** A request, and the status that it was answered with. */
    public record Request(Headers headers, String body, int status) {
        public String header(String name) {
            return String.valueOf(headers.getFirst(name));
        }
    }

    public Hook() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", exchange -> {
            Request request = new Request(
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                    statuses.applyAsInt(requests.size()));
            requests.add(request);
            if (request.status() != SILENCE) {
                exchange.sendResponseHeaders(request.status(), -1);
                exchange.close();
            }
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/hidden-token";
    }

    public void answer(int status) {
        statuses = earlier -> status;
    }

    /** Changes its answer once it has had that many requests. */
    public void answer(int first, int count, int later) {
        statuses = earlier -> earlier < count ? first : later;
    }

    public List<Request> requests() {
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
