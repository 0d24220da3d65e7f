package dev.gemel.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "run",
        header = "Install, copy, then replicate until stopped.",
        description = "Checks first, as `gemel check` does. It is safe to stop or kill at any point, and carries on"
                + " where it was. A second run on the same nodes stands by, and takes over when the first stops.",
        footer = {"%nExamples:", "  gemel run", "  gemel run -c /etc/gemel/shop.yaml"})
final class RunCommand implements Callable<Integer> {
    private final Context context;

    RunCommand(Context context) {
        this.context = context;
    }

    @Override
    public Integer call() throws InterruptedException {
        context.runAsService();
        return new Service(context).run(() -> {});
    }
}
