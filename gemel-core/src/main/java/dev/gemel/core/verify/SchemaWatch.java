package dev.gemel.core.verify;

import dev.gemel.core.engine.Inspector;
import dev.gemel.core.engine.Rechecks;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an alert raised while the twins' schemas differ. */
final class SchemaWatch {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaWatch.class);
    private static final String ALERT = "schema";

    private final Pair<Inspector> twins;
    private final Rechecks alerts;
    private final Barrier barrier;

    SchemaWatch(Pair<Inspector> twins, Rechecks alerts, Barrier barrier) {
        this.twins = twins;
        this.alerts = alerts;
        this.barrier = barrier;
    }

    void review() {
        if (alerts.hasAlert(ALERT)) {
            check();
        }
    }

    /** Compares the schemas, and tells whether that came to a verdict. It does not while DDL is under way. */
    boolean check() {
        try {
            Optional<List<String>> lasting =
                    barrier.pass() ? SchemaPicture.lastingDifferences(twins, barrier) : Optional.empty();
            lasting.ifPresent(this::report);
            return lasting.isPresent();
        } catch (GemelException e) {
            if (e.kind() == GemelException.Kind.UNAVAILABLE) {
                throw e;
            } else if (e.kind() != GemelException.Kind.BUSY) {
                // The rechecks of rows go on.
                alerts.raiseAlert(
                        ALERT, new Problem("cannot compare the twins' schemas: " + e.getMessage(), e.remedy()));
                return true;
            }
            LOG.debug("the comparison of the schemas yields", e);
            return false;
        }
    }

    private void report(List<String> lasting) {
        if (lasting.isEmpty()) {
            alerts.clearAlert(ALERT);
            return;
        }
        Problem problem = new Problem(
                "the twins' schemas differ: " + lasting.get(0)
                        + (lasting.size() > 1 ? ", and " + (lasting.size() - 1) + " more" : ""),
                "`gemel verify` lists the differences. Alter or drop each object so that both twins end alike.");
        if (!alerts.hasAlert(ALERT)) {
            LOG.warn("{}. {}", problem.message(), problem.remedy());
        }
        alerts.raiseAlert(ALERT, problem);
    }
}
