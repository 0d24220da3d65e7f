package dev.gemel.core.control;

import dev.gemel.core.error.Problem;
import java.util.List;
import java.util.Locale;

/**
 * One node and its part of the store.
 *
 * @param retainedBytes what the node keeps of its own log for Gemel's sake
 */
public record NodeStatus(
        String name,
        String address,
        State state,
        long retainedBytes,
        boolean storeUsable,
        long storeBytes,
        long conflicts,
        long rechecks,
        List<Problem> problems) {

    public enum State {
        UNREACHABLE,
        /** Its login is on none of its access lists. */
        NO_ACCESS,
        NOT_SET_UP,
        SETTING_UP,
        READY;

        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    public boolean healthy() {
        return state == State.READY && problems.isEmpty();
    }
}
