package dev.gemel.cli;

import dev.gemel.cli.config.Configuration;
import dev.gemel.cli.config.ConfigurationWriter;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.GemelException.Kind;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "twin",
        header = "Write gemel.yaml for two databases, then run.",
        description = "The first database is copied to the second, which must be empty or hold the same data. The file"
                + " is written once the check has passed, and only its owner can read it. If it already names these"
                + " two URLs, it is used as it is; any other is never overwritten.",
        footer = {
            "%nExamples:",
            "  gemel twin postgresql://me@east/shop postgresql://me@west/shop",
            "  gemel twin --names paris,lyon \"$PARIS_URL\" \"$LYON_URL\""
        })
final class TwinCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "URL", description = "The first twin.")
    private String first = "";

    @Parameters(index = "1", paramLabel = "URL", description = "The second twin.")
    private String second = "";

    @Option(names = "--names", paramLabel = "A,B", description = "The nodes' names (default: east,west).")
    private String names = "east,west";

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "The monitor's address (default: 127.0.0.1:7432).")
    private @Nullable String listen;

    private final Context context;

    TwinCommand(Context context) {
        this.context = context;
    }

    @Override
    public Integer call() throws InterruptedException {
        context.runAsService();
        Path file = context.file();
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            requireSameTwins(file);
            return new Service(context).run(() -> {});
        }
        List<String> nodes =
                Arrays.stream(names.split(",", -1)).map(String::strip).toList();
        if (nodes.size() != 2 || nodes.get(0).equals(nodes.get(1))) {
            throw new GemelException(Kind.USAGE, "--names needs two different names", "Write --names east,west.");
        }
        String text = ConfigurationWriter.twins(nodes, List.of(first, second), listen);
        try {
            context.use(context.reader().parse(file, text));
        } catch (GemelException e) {
            // The file and the line mean nothing yet.
            throw new GemelException(
                    e.kind(), e.getMessage().replaceFirst(Pattern.quote(file.toString()) + ":\\d+: ", ""), e.remedy());
        }
        return new Service(context).run(() -> write(file, text));
    }

    private void requireSameTwins(Path file) {
        String remedy = "Use it with `gemel run`, or name a new file with -c.";
        Configuration existing;
        try {
            existing = context.configuration();
        } catch (GemelException e) {
            throw new GemelException(
                    Kind.USAGE,
                    file + " exists, and is not overwritten: " + e.getMessage(),
                    e.remedy() + " Or name a new file with -c.");
        }
        List<String> urls = existing.topology().twins().nodes().stream()
                .map(existing.urls()::get)
                .toList();
        if (!urls.equals(List.of(first.strip(), second.strip()))) {
            throw new GemelException(Kind.USAGE, file + " exists with other twins, and is not overwritten", remedy);
        }
    }

    private void write(Path file, String text) {
        try {
            // It is private from its first moment, since the URLs may hold passwords.
            Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            Files.writeString(file, text);
        } catch (IOException e) {
            String cause = e instanceof NoSuchFileException
                    ? "its folder does not exist"
                    : e instanceof AccessDeniedException ? "permission denied" : e.toString();
            throw new GemelException(
                    Kind.USAGE, file + " cannot be written: " + cause, "Name another file with -c.", e);
        }
        context.tell("Wrote " + file + ". From now on, `gemel run` is enough.");
    }
}
