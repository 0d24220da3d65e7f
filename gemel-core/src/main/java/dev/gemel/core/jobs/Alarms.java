package dev.gemel.core.jobs;

import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import dev.gemel.core.error.Secrets;
import dev.gemel.core.store.Alert;
import dev.gemel.core.store.AlertLog;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fires each alert once, and clears it. What fires is kept in the store, so that a restart does not repeat it. */
final class Alarms {
    private static final Logger LOG = LoggerFactory.getLogger(Alarms.class);

    private final AlertLog log;
    private final Clock clock;
    private final AlertDelivery delivery;

    /** The keys of those that fire, for a time when the store cannot tell. */
    private final Set<String> known = ConcurrentHashMap.newKeySet();

    Alarms(AlertLog log, Clock clock, AlertDelivery delivery) {
        this.log = log;
        this.clock = clock;
        this.delivery = delivery;
    }

    Set<String> firing() {
        try {
            return log.firing().stream().map(kept -> kept.alert().key()).collect(Collectors.toSet());
        } catch (GemelException failure) {
            LOG.debug("The alerts cannot be read", failure);
            return Set.copyOf(known);
        }
    }

    /**
     * Fires what was found, and clears what was looked for and not found. If the store fails, new alerts are still
     * logged and sent.
     */
    synchronized void settle(List<Alert> found, Predicate<Alert> lookedFor) {
        try {
            keep(found, lookedFor);
        } catch (GemelException failure) {
            for (Alert alert : found) {
                if (known.add(alert.key())) {
                    tell(alert);
                    delivery.offer(alert, clock.instant());
                }
            }
            throw failure;
        }
    }

    private void keep(List<Alert> found, Predicate<Alert> lookedFor) {
        Map<String, AlertLog.Kept> firing = new LinkedHashMap<>();
        log.firing().forEach(kept -> firing.put(kept.alert().key(), kept));
        known.addAll(firing.keySet());
        for (Alert alert : found) {
            if (firing.remove(alert.key()) == null
                    && log.fire(withoutPasswords(alert), clock.instant(), delivery.isOn())) {
                known.add(alert.key());
                tell(alert);
                delivery.wake();
            }
        }
        for (AlertLog.Kept kept : firing.values()) {
            if (lookedFor.test(kept.alert()) && log.clear(kept.id(), clock.instant())) {
                known.remove(kept.alert().key());
                LOG.info("The alert {} has cleared", kept.alert().key());
                delivery.wake();
            }
        }
    }

    private static Alert withoutPasswords(Alert alert) {
        return new Alert(
                alert.kind(),
                alert.subject(),
                alert.node(),
                alert.summary(),
                new Problem(
                        Secrets.withoutPasswords(alert.problem().message()),
                        Secrets.withoutPasswords(alert.problem().remedy())));
    }

    private static void tell(Alert alert) {
        LOG.warn("Alert: {}. {}", alert.summary(), alert.problem().remedy());
    }
}
