package dev.gemel.cli.config;

import dev.gemel.cli.outlet.Program;
import dev.gemel.cli.outlet.Signer;
import dev.gemel.cli.outlet.Webhook;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.outlet.Outlet;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Reads the webhook or the command of an entry. No error shows a URL, a secret or an argument. */
final class OutletReader {
    /** To be among the known keys of the entry's {@link Fields}. */
    static final List<String> KEYS = List.of("webhook", "secret", "command", "timeout");

    private static final Duration FOR_A_WEBHOOK = Duration.ofSeconds(10);
    private static final Duration FOR_A_COMMAND = Duration.ofMinutes(10);
    private static final Duration LONGEST = Duration.ofDays(1);

    private OutletReader() {}

    /** Empty if the entry has neither. A command runs in the folder of {@code file}. */
    static Optional<Outlet> read(Fields fields, Path file) {
        Optional<Value> webhook = fields.given("webhook");
        Optional<Value> command = fields.given("command");
        if (webhook.isPresent() && command.isPresent()) {
            throw command.get().error(command.get().path() + " stands beside a webhook", "Keep one of the two.");
        }
        if (webhook.isPresent()) {
            return Optional.of(new Webhook(
                    url(webhook.get()),
                    signer(fields.required("secret", "secret: ${HOOK_SECRET}")),
                    timeout(fields, FOR_A_WEBHOOK),
                    webhook.get().path()));
        }
        refuse(fields.given("secret"), "a webhook");
        if (command.isEmpty()) {
            refuse(fields.given("timeout"), "a webhook or a command");
        }
        Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
        return command.map(
                value -> new Program(arguments(value), folder, timeout(fields, FOR_A_COMMAND), value.path()));
    }

    static URI url(Value value) {
        GemelException bad = value.error(
                value.path() + " is not an http:// or https:// URL",
                "Give the whole URL, best as ${NAME} from the environment.");
        URI url;
        try {
            url = new URI(value.text());
        } catch (URISyntaxException e) {
            throw bad;
        }
        if (url.getHost() == null
                || url.getPort() > 65_535
                || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
            throw bad;
        }
        return url;
    }

    private static Signer signer(Value secret) {
        try {
            return new Signer(secret.text());
        } catch (IllegalArgumentException e) {
            throw secret.error(
                    secret.path() + " starts with whsec_, and does not go on in base64",
                    "Copy the whole secret, or use plain text with another start.");
        }
    }

    private static List<String> arguments(Value command) {
        List<Value> items = command.items();
        if (items.isEmpty() || (items.get(0).equals(command) && command.text().contains(" "))) {
            throw command.error(
                    command.path() + " must be a list of a program and its arguments, since no shell reads it",
                    "Write it as [./load.sh, --quick], or as [sh, -c, \"one | other\"].");
        }
        return items.stream().map(Value::text).toList();
    }

    private static Duration timeout(Fields fields, Duration usual) {
        return fields.given("timeout")
                .map(value -> Spans.parse(value.text())
                        .filter(span -> !span.isZero() && span.compareTo(LONGEST) <= 0)
                        .orElseThrow(() -> value.error(
                                value.path() + ": " + value.shown() + " is not a duration from 1ms to 24h",
                                "Write one such as 30s.")))
                .orElse(usual);
    }

    private static void refuse(Optional<Value> stray, String owner) {
        if (stray.isPresent()) {
            throw stray.get().error(stray.get().path() + " has a meaning only beside " + owner, "Remove the key.");
        }
    }
}
