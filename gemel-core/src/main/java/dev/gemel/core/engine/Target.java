package dev.gemel.core.engine;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Place;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.topology.Article;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A subscriber, as one agent writes it. Nothing written here travels back to the twin. */
public interface Target extends AutoCloseable {
    Progress progress();

    /** The changes that a person has ordered to be passed. */
    Set<Place> skips();

    /**
     * Opens a transaction, unless the subscription is paused. Lock waits fail as BUSY before they can make the
     * application a deadlock's victim.
     *
     * @param insistent whether to allow short waits however old the transaction is, lest it never finish
     */
    boolean begin(boolean insistent);

    /** What is delivered of a table; empty if nothing is, or not yet. */
    Optional<Article> article(TableName table);

    /** Where rows of this layout go, written by a source that had seen so much; empty if there is no such table. */
    Optional<TargetTable> table(Table source, Mark seen);

    /** Whether {@link #table} may answer otherwise for a later mark. */
    boolean hasUnseenSchemaChanges(Mark seen);

    /** Those of the tables that have any tombstone that the mark does not cover. */
    Set<TargetTable> withTombstones(Collection<TargetTable> tables, Mark seen);

    /** Runs work such that its failure undoes nothing but it. */
    void attempt(Runnable work);

    /** Empties tables, but for unseen local writes after {@code survivorsAfterMicros}. Earlier ones are logged. */
    void truncate(Change.Truncate truncate, Mark seen, long survivorsAfterMicros);

    /**
     * Replays a statement and makes room for the rows that it reloads. A standalone one comes with no transaction.
     *
     * @param beats whether it wins against a local statement committed at some time
     * @return false if the same statement had been run here too
     */
    boolean changeSchema(Change.SchemaChange change, Mark seen, Predicate<CommitTime> beats);

    /** Writes the conflict log; also the twin's if {@code shared}, for a conflict that the twin will not meet. */
    void log(List<Conflict> conflicts, boolean shared);

    /** Queues a comparison of the twins' schemas. */
    void recheckSchema();

    void arrive(UUID token);

    /** Enqueues what it can of broker messages. The sender keeps the rest, so no message ever makes this fail. */
    void accept(List<Row> parcels);

    /** Mends what the changes orphaned, records the progress if there is one, and commits. */
    void commit(@Nullable Progress progress, boolean durably);

    /** Undoes the transaction, and forgets what was known of the schema. */
    void rollback();

    /** Between transactions: records progress past echoes, and drops tombstones that it has made needless. */
    void tend(Progress progress, boolean idle);

    /** Frees a thread that waits for the node. */
    void abort();

    @Override
    void close();
}
