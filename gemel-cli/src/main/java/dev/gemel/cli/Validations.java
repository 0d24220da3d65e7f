package dev.gemel.cli;

import dev.gemel.core.change.TableName;
import dev.gemel.core.jobs.Validator;
import dev.gemel.core.setup.CopyProgress;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.verify.Validation;
import java.util.List;

/** What the validation job does with {@code verify}'s and {@code reinit}'s machinery. */
final class Validations implements Validator {
    private final Context context;

    Validations(Context context) {
        this.context = context;
    }

    @Override
    public List<TableName> failedTables(Subscription subscription) {
        return Validation.failedTables(context.topology(), subscription);
    }

    @Override
    public void reinitialize(Subscription subscription, List<TableName> tables) {
        context.setup(CopyProgress.NONE).publications().orderReinit(subscription, tables);
    }
}
