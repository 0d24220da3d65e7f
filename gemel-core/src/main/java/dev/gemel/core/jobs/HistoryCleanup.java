package dev.gemel.core.jobs;

import dev.gemel.core.control.Switchboard;
import dev.gemel.core.store.Journal;
import java.time.Duration;
import java.time.Instant;

/** Deletes old history and alerts from the store, and old conflicts from the nodes. */
final class HistoryCleanup implements Job {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Site site;

    HistoryCleanup(Site site) {
        this.site = site;
    }

    @Override
    public Report run() throws InterruptedException {
        Report report = new Report();
        Instant now = site.clock().instant();
        Policy.Retention retention = site.policy().retention();
        Journal journal = site.store().journal();
        report.attempt(() -> report.did(
                "deleted " + Words.count(journal.history().forget(now.minus(retention.history())), "history row")));
        report.attempt(() -> report.did(Words.count(journal.alerts().forget(now.minus(retention.alerts())), "alert")));
        Switchboard.Answers<Long> conflicts = site.nodes()
                .ask(site.topology().nodes().keySet(), PATIENCE, (node, control) -> {
                    if (!control.isReady()) {
                        return 0L;
                    }
                    control.upkeep().forgetTokens();
                    return control.upkeep().forgetConflicts(now.minus(retention.conflicts()));
                });
        conflicts.missing().values().forEach(report::failed);
        return report.did(Words.count(
                conflicts.given().values().stream().mapToLong(Long::longValue).sum(), "conflict"));
    }
}
