package dev.gemel.cli.outlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gemel.core.agent.Threads;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.GemelException.Kind;
import dev.gemel.core.outlet.Outlet;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Posts JSON. The URL is a secret, so no failure passes on a message or a cause that could hold it. */
public final class Webhook implements Outlet {
    private static final Set<Integer> BLAMING_THE_BODY = Set.of(400, 413, 422);

    private final URI url;
    private final @Nullable Signer signer;
    private final Duration timeout;
    private final String key;

    /** {@code key} is where the configuration names it, for error messages. */
    public Webhook(URI url, @Nullable Signer signer, Duration timeout, String key) {
        this.url = url;
        this.signer = signer;
        this.timeout = timeout;
        this.key = key;
    }

    @Override
    public String kind() {
        return "webhook";
    }

    @Override
    public void deliver(String id, String json) {
        int status;
        try {
            status = post(id, json.getBytes(UTF_8));
        } catch (TimeoutException e) {
            throw failure(Kind.UNAVAILABLE, "gave no answer within " + timeout.toMillis() + " ms");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure(Kind.UNAVAILABLE, "was not waited for");
        } catch (ExecutionException | IOException | RuntimeException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw failure(
                    Kind.UNAVAILABLE, "cannot be reached (" + cause.getClass().getSimpleName() + ")");
        }
        if (status / 100 != 2) {
            throw failure(
                    BLAMING_THE_BODY.contains(status) ? Kind.REFUSED : Kind.UNAVAILABLE,
                    "answered with status " + status);
        }
    }

    /** On another thread, since the connection's own time-outs bound neither a write nor a slow answer. */
    private int post(String id, byte[] body)
            throws IOException, InterruptedException, ExecutionException, TimeoutException {
        HttpURLConnection connection = prepare(id, body);
        FutureTask<Integer> exchange = new FutureTask<>(() -> {
            try {
                try (OutputStream out = connection.getOutputStream()) {
                    out.write(body);
                }
                return connection.getResponseCode();
            } finally {
                connection.disconnect();
            }
        });
        Threads.DAEMONS.execute(exchange);
        try {
            return exchange.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } finally {
            if (!exchange.isDone()) {
                Threads.DAEMONS.execute(connection::disconnect);
            }
        }
    }

    private HttpURLConnection prepare(String id, byte[] body) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        int laterThanTheWait = Math.toIntExact(timeout.plusSeconds(1).toMillis());
        connection.setConnectTimeout(laterThanTheWait);
        connection.setReadTimeout(laterThanTheWait);
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setRequestProperty("webhook-id", id);
        if (signer != null) {
            long now = Instant.now().getEpochSecond();
            connection.setRequestProperty("webhook-timestamp", Long.toString(now));
            connection.setRequestProperty("webhook-signature", signer.sign(id, now, body));
        }
        if (url.getUserInfo() != null) {
            connection.setRequestProperty(
                    "Authorization",
                    "Basic "
                            + Base64.getEncoder()
                                    .encodeToString(url.getUserInfo().getBytes(UTF_8)));
        }
        connection.setDoOutput(true);
        connection.setFixedLengthStreamingMode(body.length);
        return connection;
    }

    private GemelException failure(Kind kind, String cause) {
        return new GemelException(
                kind, "the webhook " + cause, "Check " + key + ". What it has not taken is kept, and sent again.");
    }
}
