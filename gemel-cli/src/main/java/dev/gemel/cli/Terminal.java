package dev.gemel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Console;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The streams of one command.
 *
 * @param keyboard where a person answers; null if there is none
 * @param animated whether standard error is a terminal
 */
record Terminal(PrintStream out, PrintStream err, @Nullable Console keyboard, boolean animated) {
    @SuppressWarnings("SystemConsoleNull") // null with no terminal on Java 17, 21 and 25
    static Terminal ofProcess() {
        Console keyboard = System.console();
        return new Terminal(
                new PrintStream(System.out, true, UTF_8),
                new PrintStream(System.err, true, UTF_8),
                keyboard,
                errorGoesToTerminal(keyboard != null) && !"dumb".equals(System.getenv("TERM")));
    }

    /** Java tells only of standard input and output; Linux tells of standard error too. */
    private static boolean errorGoesToTerminal(boolean otherwise) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException e) {
            return otherwise;
        }
    }
}
