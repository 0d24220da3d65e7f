package dev.gemel.cli;

import dev.gemel.core.control.Waiter;
import dev.gemel.core.error.Problem;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "wait",
        header = "Wait until set-up is done and all committed so far is applied everywhere.",
        description = "May be started before `gemel run`. Exits 0 once in sync, and 1 after the time-out or when a"
                + " subscription stays blocked, saying what it waited for.",
        footer = {"%nExamples:", "  flyway migrate && gemel wait && ./deploy", "  gemel wait --timeout 10m"})
final class WaitCommand implements Callable<Integer> {
    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            converter = Durations.class,
            description = "Such as 500ms, 90s, 5m or 1h30m (default: 60s).")
    private Duration timeout = Duration.ofMinutes(1);

    private final Context context;

    WaitCommand(Context context) {
        this.context = context;
    }

    @Override
    public Integer call() throws InterruptedException {
        Optional<Problem> hindrance = new Waiter(context.topology()).await(timeout);
        hindrance.ifPresentOrElse(context::complain, () -> context.print("In sync."));
        return hindrance.isEmpty() ? Exit.FINE : Exit.NOT_HEALTHY;
    }
}
