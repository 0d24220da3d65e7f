package dev.gemel.core.twin;

import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Stamp;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.TwinRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides between an incoming change and the target's last local write to the same key. Both twins reach the same
 * verdict, each from its own side. It never looks at when a batch was applied, so batching cannot change it.
 */
public final class ConflictRule {
    private final TwinRules rules;
    private final String target;
    private final boolean oneWay;

    public ConflictRule(TwinRules rules, String target) {
        this(rules, target, false);
    }

    /** A one-way subscriber has no writes of its own to weigh, so a row that is not as expected is an error. */
    public static ConflictRule oneWay(Subscription subscription) {
        return new ConflictRule(
                TwinRules.of(subscription.publisher(), subscription.subscriber()), subscription.subscriber(), true);
    }

    public boolean isOneWay() {
        return oneWay;
    }

    private ConflictRule(TwinRules rules, String target, boolean oneWay) {
        this.oneWay = oneWay;
        this.rules = rules;
        this.target = target;
    }

    public String target() {
        return target;
    }

    public String source() {
        return rules.other(target);
    }

    /** Whether there is a local write that the source had not applied when it made the change. */
    public boolean isContested(Stamp incoming, @Nullable CommitTime local) {
        return local != null && !incoming.seen().covers(local);
    }

    public boolean applies(Stamp incoming, @Nullable CommitTime local) {
        return local == null || incoming.seen().covers(local) || local.micros() <= survivorsAfterMicros(incoming);
    }

    /** The time after which an unseen local write stands against the change. A tie goes to the first twin. */
    public long survivorsAfterMicros(Stamp incoming) {
        if (rules.winner() != null) {
            return target.equals(rules.winner()) ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        return incoming.time().micros() - (target.equals(rules.first()) ? 1 : 0);
    }

    /** The columns whose concurrent changes add up. */
    public List<Integer> sums(Table table, List<TableName> ancestors) {
        if (rules.sums().isEmpty() || table.keyless()) {
            return List.of();
        }
        return IntStream.range(0, table.columns().size())
                .filter(column -> !table.key().contains(column)
                        && rules.sums(table.name(), ancestors, table.columns().get(column)))
                .boxed()
                .toList();
    }

    /** The log entry for a verdict. A null row is a delete. */
    public Conflict entry(
            Conflict.Kind kind,
            Table table,
            Row key,
            boolean incomingWins,
            @Nullable Row incoming,
            @Nullable Row local,
            String detail) {
        Row losing = incomingWins ? local : incoming;
        Row winning = incomingWins ? incoming : local;
        return new Conflict(
                kind,
                table.name(),
                Conflict.named(table.keyColumns(), key),
                incomingWins ? source() : target,
                incomingWins ? target : source(),
                losing == null ? null : Conflict.named(table.columns(), losing),
                winning == null ? null : Conflict.named(table.columns(), winning),
                detail);
    }

    /** Fails on a one-way subscriber unless it has a row exactly where the change expects one. */
    public void requireAsExpected(boolean expected, boolean found) {
        if (oneWay && expected != found) {
            throw new GemelException(
                    GemelException.Kind.BAD_ROW,
                    target + (found ? " already has a row with that key" : " does not have that row"),
                    "Mend the row there, or skip the change.");
        }
    }

    /** The two times that a verdict compared, for people. */
    public String times(Stamp incoming, CommitTime local) {
        List<String> both = new ArrayList<>(
                List.of(source() + " wrote at " + incoming.time().instant(), target + " wrote at " + local.instant()));
        if (target.equals(rules.first())) {
            Collections.reverse(both);
        }
        return String.join(", ", both);
    }
}
