package dev.gemel.cli.outlet;

import static dev.gemel.testkit.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gemel.core.error.GemelException;
import dev.gemel.core.outlet.Outlet;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutletTest {
    private static final Duration AMPLE = Duration.ofSeconds(30);

    @Test
    void signsTheExampleOfTheStandard() {
        assertThat(new Signer("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
                        .sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, "{\"test\": 2432232314}".getBytes(UTF_8)))
                .isEqualTo("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    @Test
    void aWebhookIsSignedAndItsFailuresAreSortedAndHideTheUrl() {
        Signer signer = new Signer("plain");
        try (Hook hook = new Hook()) {
            Outlet webhook = new Webhook(URI.create(hook.url()), signer, AMPLE, "key");
            webhook.deliver("id-1", "{}");
            Hook.Request request = hook.requests().get(0);
            assertThat(request.header("webhook-id")).isEqualTo("id-1");
            assertThat(request.header("webhook-signature"))
                    .isEqualTo(signer.sign(
                            "id-1", Long.parseLong(request.header("webhook-timestamp")), "{}".getBytes(UTF_8)));

            hook.answer(503);
            assertThat(failure(webhook).isTransient()).isTrue();
            hook.answer(422);
            assertThat(failure(webhook).isTransient()).isFalse();
            hook.answer(Hook.SILENCE);
            assertThat(failure(new Webhook(URI.create(hook.url()), signer, Duration.ofMillis(50), "key")))
                    .hasMessage("the webhook gave no answer within 50 ms")
                    .hasNoCause();
        }
    }

    @Test
    void aCommandGetsItsDataOnStandardInputAndNeedNotReadIt(@TempDir Path folder) {
        String data = "\"$(touch run); `touch run`\"";
        shell(folder, AMPLE, "cat > \"$GEMEL_DELIVERY_ID\"").deliver("id-1", data);
        assertThat(folder.resolve("id-1")).hasContent(data);
        assertThat(folder.resolve("run")).doesNotExist();
        shell(folder, AMPLE, "true").deliver("id-2", "x".repeat(1 << 20));
    }

    @Test
    void aCommandThatFailsOrHangsIsReported(@TempDir Path folder) throws IOException {
        GemelException failed = failure(shell(folder, AMPLE, "printf 'no\\0room\\n' >&2; exit 3"));
        assertThat(failed).hasMessage("the command ended with status 3");
        assertThat(failed.remedy()).endsWith("It wrote: no room");
        assertThat(failure(new Program(List.of("./absent"), folder, AMPLE, "key")))
                .hasMessageContaining("cannot be started");

        assertThat(failure(shell(folder, Duration.ofMillis(500), "sleep 60 & echo $! > child; wait")))
                .hasMessageContaining("was killed");
        long child = Long.parseLong(Files.readString(folder.resolve("child")).strip());
        // A killed process that nobody has reaped yet has no command.
        await().until(() ->
                ProcessHandle.of(child).flatMap(left -> left.info().command()).isEmpty());
    }

    private static Outlet shell(Path folder, Duration timeout, String script) {
        return new Program(List.of("sh", "-c", script), folder, timeout, "key");
    }

    private static GemelException failure(Outlet outlet) {
        return catchThrowableOfType(GemelException.class, () -> outlet.deliver("id", "{}"));
    }
}
