package dev.gemel.cli;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Picocli's own help command cannot inherit the common options, and knows no nested commands. */
@Command(
        name = "help",
        header = "Show a command's help.",
        footer = {"%nExample:", "  gemel help conflicts restore"})
final class HelpCommand implements Callable<Integer> {
    @Parameters(paramLabel = "COMMAND", description = "The command; without one, all are listed.")
    private List<String> names = new ArrayList<>();

    @Spec
    private @Nullable CommandSpec spec;

    @Override
    public Integer call() {
        CommandLine command = requireNonNull(spec).root().commandLine();
        for (String name : names) {
            CommandLine next = command.getSubcommands().get(name);
            if (next == null) {
                throw new ParameterException(command, "there is no command " + name);
            }
            command = next;
        }
        command.usage(command.getOut());
        return Exit.FINE;
    }
}
