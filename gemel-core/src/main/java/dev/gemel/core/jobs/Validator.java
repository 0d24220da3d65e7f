package dev.gemel.core.jobs;

import dev.gemel.core.change.TableName;
import dev.gemel.core.topology.Subscription;
import java.util.List;

/** Compares subscribers with their publishers. Failures are {@code GemelException}s. */
public interface Validator {
    /** The tables that differ; between twins, for both directions. */
    List<TableName> failedTables(Subscription subscription);

    /** Orders a new copy of some tables of a one-way subscription, which its agent then makes. */
    void reinitialize(Subscription subscription, List<TableName> tables);
}
