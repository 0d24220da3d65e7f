package dev.gemel.cli;

import dev.gemel.cli.output.ProgressDisplay;
import dev.gemel.core.control.Orders;
import dev.gemel.core.setup.TwinSetup;
import dev.gemel.core.topology.Subscription;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "reinit",
        header = "Overwrite a subscription's subscriber with a new copy of its publisher.",
        description = "Recovers from a lost slot, a lost store or a restored node. It says what it will overwrite and"
                + " asks first. Rows that only the subscriber has are saved in the conflict log.",
        footer = {"%nExample, in which west is overwritten:", "  gemel reinit east-to-west"})
final class ReinitCommand extends SubscriptionCommand {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask.")
    private boolean yes;

    ReinitCommand(Context context) {
        super(context);
    }

    @Override
    void act(Orders orders, Subscription subscription) {
        try (ProgressDisplay progress = context.progress()) {
            TwinSetup setup = context.setup(progress);
            setup.describeReinit(subscription).forEach(context::print);
            if (!yes) {
                context.confirm("reinit");
            }
            setup.reinit(subscription);
        }
        context.print(subscription.subscriber() + " is a new copy of " + subscription.publisher() + ".");
    }
}
