package dev.gemel.core.store;

import java.util.Optional;

/**
 * What the store remembers beside changes. Any thread of any process may use it. Reading creates nothing, and losing it
 * loses no change.
 */
public interface Journal {
    History history();

    JobLog jobs();

    AlertLog alerts();

    /** Takes a name for this holder alone, until it lets go or its process dies; empty if another holds the name. */
    Optional<Claim> claim(String name);

    /** Discards all of it, even if it is damaged. */
    void discard();

    interface Claim extends AutoCloseable {
        /** False once the store has been lost, after which another could take the name. */
        boolean isHeld();

        /** Lets go of a name that is never used again. */
        void retire();

        @Override
        void close();
    }
}
