package dev.gemel.cli.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gemel.cli.Main;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Gemel in this JVM, which starts in milliseconds but cannot be killed. */
public final class ThreadRun implements Run {
    private final CompletableFuture<Integer> exit = new CompletableFuture<>();
    private final Thread thread;

    public ThreadRun(List<String> arguments, Map<String, String> environment, Path folder, Path log) {
        this(arguments, environment, folder, log, Clock.systemUTC());
    }

    public ThreadRun(List<String> arguments, Map<String, String> environment, Path folder, Path log, Clock clock) {
        thread = new Thread(
                () -> {
                    try (PrintStream to = new PrintStream(new FileOutputStream(log.toFile(), true), true, UTF_8)) {
                        exit.complete(Main.run(arguments, environment, folder, to, to, clock));
                    } catch (IOException | RuntimeException | Error e) {
                        exit.completeExceptionally(e);
                    }
                },
                "gemel");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public boolean isAlive() {
        return !exit.isDone();
    }

    @Override
    public int stop() {
        thread.interrupt();
        return exit.orTimeout(TIME_TO_STOP.toSeconds(), TimeUnit.SECONDS).join();
    }

    @Override
    public void kill() {
        stop();
    }
}
