package dev.gemel.core.setup;

import dev.gemel.core.engine.Receiver;
import dev.gemel.core.topology.Subscription;

/** What is left to do before two nodes are twins. */
sealed interface Plan {
    /** Both are ready, or the one that answers is. */
    record Nothing() implements Plan {}

    /** Each follows the other, but one has not been opened. */
    record Open() implements Plan {}

    /** Both hold the same data already. */
    record Adopt() implements Plan {}

    /** A copy to order, or one that was ordered and did not finish. */
    record Copy(Subscription way, Receiver.Order order) implements Plan {}
}
