package dev.gemel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gemel.cli.output.AlertReport;
import dev.gemel.cli.output.Json;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.jobs.Notifier;
import dev.gemel.core.store.AlertLog;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts notices as JSON. The URL is a secret, so no failure passes on a message or a cause that could hold it. */
final class Webhook implements Notifier {
    private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** These blame the notice itself, which would otherwise hold up all later ones for ever. */
    private static final Set<Integer> FINAL_REFUSALS = Set.of(400, 413, 422);

    private final URI url;

    Webhook(URI url) {
        this.url = url;
    }

    @Override
    public void send(AlertLog.Notice notice) {
        int status;
        try {
            status = post(Json.print(AlertReport.notice(notice)).getBytes(UTF_8));
        } catch (IOException | RuntimeException e) {
            throw failure("cannot be reached (" + e.getClass().getSimpleName() + ")");
        }
        if (FINAL_REFUSALS.contains(status)) {
            LOG.warn(
                    "The webhook refused the alert {} with status {}; it is not sent again",
                    notice.kept().alert().key(),
                    status);
        } else if (status / 100 != 2) {
            throw failure("answered with status " + status);
        }
    }

    private int post(byte[] body) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
        try {
            connection.setConnectTimeout((int) PATIENCE.toMillis());
            connection.setReadTimeout((int) PATIENCE.toMillis());
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Content-Type", "application/json");
            if (url.getUserInfo() != null) {
                connection.setRequestProperty(
                        "Authorization",
                        "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(url.getUserInfo().getBytes(UTF_8)));
            }
            connection.setDoOutput(true);
            connection.setFixedLengthStreamingMode(body.length);
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body);
            }
            return connection.getResponseCode();
        } finally {
            connection.disconnect();
        }
    }

    private static GemelException failure(String cause) {
        return new GemelException(
                GemelException.Kind.UNAVAILABLE,
                "the webhook " + cause,
                "Check alerts.webhook. Its notices are kept, and sent again.");
    }
}
