package dev.gemel.core.verify;

import dev.gemel.core.change.TableName;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.Topology;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Verification for a job, which needs only to know which tables are wrong. */
public final class Validation {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private Validation() {}

    /**
     * The tables whose rows differ, or that the subscriber lacks wholly or in part. Fails as BUSY if changes do not
     * flow or a table cannot be read, since nothing can be told then.
     */
    public static List<TableName> failedTables(Topology topology, Subscription subscription) {
        Findings findings = new Verification(topology, subscription, PATIENCE, (_subject, _done, _all) -> {}).compare();
        List<TableName> failed = Stream.concat(
                        findings.misshapen().stream(),
                        findings.tables().stream()
                                .filter(each -> each.differing() > 0)
                                .map(each -> each.table().name()))
                .toList();
        Problem hindrance = findings.stall();
        if (hindrance == null && failed.isEmpty() && !findings.unchecked().isEmpty()) {
            hindrance = findings.unchecked().get(0);
        }
        if (hindrance != null) {
            throw new GemelException(
                    GemelException.Kind.BUSY,
                    subscription.name() + " cannot be validated now: " + hindrance.message(),
                    hindrance.remedy());
        }
        return failed;
    }
}
