package dev.gemel.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** How a program ended. */
public record Outcome(int exitCode, String out, String err) {
    /** Runs a program to its end, with the text as its input. */
    public static Outcome of(ProcessBuilder program, String input) {
        try {
            Process process = program.start();
            CompletableFuture<String> out = read(process.getInputStream());
            CompletableFuture<String> err = read(process.getErrorStream());
            String note = "";
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            } catch (IOException e) {
                note = "(it did not read all of its input)";
            }
            return new Outcome(process.onExit().join().exitValue(), out.join(), err.join() + note);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The standard output of a program that must have succeeded, without the white space around it. */
    public String output() {
        if (exitCode != 0) {
            throw new AssertionError("exit code " + exitCode + ": " + err + out);
        }
        return out.strip();
    }

    private static CompletableFuture<String> read(InputStream stream) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (stream) {
                        return new String(stream.readAllBytes(), UTF_8);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                work -> new Thread(work).start());
    }
}
