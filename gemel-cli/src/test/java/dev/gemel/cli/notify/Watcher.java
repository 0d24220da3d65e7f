package dev.gemel.cli.notify;

import static dev.gemel.testkit.Waiting.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.Main;
import dev.gemel.cli.rig.Rig;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A {@code gemel watch} in this JVM. */
final class Watcher {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private final PrintStream pipe = new PrintStream(out, true, UTF_8);
    private final CompletableFuture<Integer> exit = new CompletableFuture<>();
    private final Thread thread;

    /** Returns once it watches. */
    Watcher(Rig rig, String... arguments) {
        List<String> command =
                Stream.concat(Stream.of("watch"), Stream.of(arguments)).toList();
        thread = new Thread(() -> exit.complete(Main.run(
                command, Map.copyOf(rig.environment()), rig.folder(), pipe, new PrintStream(err, true, UTF_8))));
        thread.setDaemon(true);
        thread.start();
        soon(() -> assertThat(err.toString(UTF_8)).contains("Watching"));
    }

    static void soon(Runnable assertion) {
        await().atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .untilAsserted(assertion::run);
    }

    /** Stops it as a signal does once it has printed the text, and returns all of its lines. */
    List<String> until(String text) {
        soon(() -> assertThat(out.toString(UTF_8)).contains(text));
        thread.interrupt();
        assertThat(exitCode()).isZero();
        return out.toString(UTF_8).lines().toList();
    }

    void closePipe() {
        pipe.close();
    }

    int exitCode() {
        return exit.orTimeout(30, TimeUnit.SECONDS).join();
    }
}
