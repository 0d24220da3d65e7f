package dev.gemel.cli;

import dev.gemel.cli.output.StatusReport;
import dev.gemel.core.control.Status;
import dev.gemel.core.control.StatusReader;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Show each node and subscription, with any problem and its remedy.",
        description = "Asks the nodes and the store, not a running process. Exits 0 if all is healthy, 1 if not, and 3"
                + " if a node or the store cannot be used.",
        footer = {"%nExamples:", "  gemel status", "  gemel status --json | jq '.subscriptions[].lag_ms'"})
final class StatusCommand implements Callable<Integer> {
    /** A refused connection fails at once; this is for a node that says nothing. */
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    private final Context context;

    StatusCommand(Context context) {
        this.context = context;
    }

    @Override
    public Integer call() throws InterruptedException {
        Status status = new StatusReader(context.topology(), context.store(), PATIENCE).read();
        context.print(json ? StatusReport.json(status) : StatusReport.text(status));
        if (!status.usable()) {
            return Exit.UNUSABLE;
        }
        return status.healthy() ? Exit.FINE : Exit.NOT_HEALTHY;
    }
}
