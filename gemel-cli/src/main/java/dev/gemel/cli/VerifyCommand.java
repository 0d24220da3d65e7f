package dev.gemel.cli;

import dev.gemel.cli.output.Json;
import dev.gemel.cli.output.VerifyProgress;
import dev.gemel.cli.output.VerifyReport;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.TwinRules;
import dev.gemel.core.verify.Findings;
import dev.gemel.core.verify.Verification;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        header = "Compare the twins' schemas and rows, and repair rows if asked.",
        description = "Both twins may be written meanwhile. Names the objects and keys that differ, orphans of foreign"
                + " keys, and duplicates under deferrable constraints. Exits 1 if any is left.",
        footer = {
            "%nExamples:",
            "  gemel verify",
            "  gemel verify --repair --from east --dry-run",
            "  gemel verify --repair --from east"
        })
final class VerifyCommand implements Callable<Integer> {
    @Option(names = "--repair", description = "Make differing rows like those of the twin named by --from.")
    private boolean repair;

    @Option(names = "--from", paramLabel = "NODE", description = "The twin whose rows are right.")
    private @Nullable String from;

    @Option(names = "--dry-run", description = "Show what --repair would change, and change nothing.")
    private boolean dryRun;

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            converter = Durations.class,
            description = "How long to wait, each time, for changes that are on their way (default: 60s).")
    private Duration timeout = Duration.ofMinutes(1);

    private final Context context;

    VerifyCommand(Context context) {
        this.context = context;
    }

    @Override
    public Integer call() {
        TwinRules twins = context.topology().twins();
        checkOptions(twins);
        Findings findings;
        try (VerifyProgress progress =
                new VerifyProgress(context.terminal().err(), context.terminal().animated(), Clock.systemUTC())) {
            Verification verification = new Verification(context.topology(), timeout, progress);
            findings = from == null || dryRun ? verification.compare() : verification.repairFrom(from);
        }
        VerifyReport report = new VerifyReport(findings, twins, from, dryRun);
        context.print(json ? Json.print(report.json()) : report.text());
        return findings.isClean() ? Exit.FINE : Exit.NOT_HEALTHY;
    }

    private void checkOptions(TwinRules twins) {
        String remedy = "Give --repair --from %s, or --repair --from %s: the twin whose rows are right."
                .formatted(twins.first(), twins.second());
        if (repair && from == null) {
            throw new GemelException(GemelException.Kind.USAGE, "--repair needs --from", remedy);
        } else if (!repair && (from != null || dryRun)) {
            throw new GemelException(
                    GemelException.Kind.USAGE, (dryRun ? "--dry-run" : "--from") + " needs --repair", remedy);
        } else if (from != null && !twins.nodes().contains(from)) {
            throw new GemelException(GemelException.Kind.USAGE, "--from: there is no twin named " + from, remedy);
        }
    }
}
