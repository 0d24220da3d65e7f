package dev.gemel.core.jobs;

import dev.gemel.core.engine.Standing;
import java.util.Optional;

/** Drops the one-way subscriptions whose subscriber has been silent for too long. */
final class ExpiryCleanup implements Job {
    private final Site site;

    ExpiryCleanup(Site site) {
        this.site = site;
    }

    @Override
    public Report run() throws InterruptedException {
        Report report = new Report();
        RollCall call = RollCall.take(site);
        for (RollCall.Line line : call.lines()) {
            if (line.subscription().isOneWay()) {
                Optional.ofNullable(call.silent().get(line.subscription().publisher()))
                        .ifPresentOrElse(report::failed, () -> report.attempt(() -> expire(line, report)));
            }
        }
        return report;
    }

    private void expire(RollCall.Line line, Report report) {
        Standing standing = line.standing();
        if (standing != null
                && standing.state() != Standing.State.EXPIRED
                && line.silence().compareTo(site.policy().retention().subscriber()) > 0
                && site.retire(line.subscription(), standing.state(), Standing.State.EXPIRED)) {
            report.did("dropped " + line.subscription().name() + ", whose subscriber had been silent for "
                    + Words.span(line.silence()));
        }
    }
}
