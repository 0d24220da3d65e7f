package dev.gemel.core.store;

import dev.gemel.core.error.Problem;
import java.util.Locale;
import java.util.Set;

/**
 * A threshold that is passed.
 *
 * @param subject with the kind, tells one alert from another
 * @param node the node whose answer is needed to clear it; empty if none is
 * @param summary holds names and numbers only, so that it may leave the machine
 * @param problem the whole account, which may quote rows and statements
 */
public record Alert(Kind kind, String subject, String node, String summary, Problem problem) {
    public enum Kind {
        LATENCY,
        NEARING_DEACTIVATION,
        NEARING_EXPIRY,
        DEACTIVATED,
        EXPIRED,
        RETAINED_WAL,
        STORE_SIZE,
        BLOCKED,
        RETRYING,
        UNREACHABLE,
        SUSPECT,
        CAPTURE,
        CONFLICTS,
        VALIDATION,
        NODE;

        /** Whether its cause also keeps the status from being healthy. */
        public boolean spoilsHealth() {
            return Set.of(DEACTIVATED, EXPIRED, BLOCKED, RETRYING, UNREACHABLE, CAPTURE, NODE)
                    .contains(this);
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** One whose summary is all there is to say. */
    public static Alert of(Kind kind, String subject, String node, String summary, String remedy) {
        return new Alert(kind, subject, node, summary, new Problem(summary, remedy));
    }

    public String key() {
        return key(kind, subject);
    }

    public static String key(Kind kind, String subject) {
        return kind.label() + " " + subject;
    }
}
