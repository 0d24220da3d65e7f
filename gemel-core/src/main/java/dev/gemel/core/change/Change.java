package dev.gemel.core.change;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One entry of a node's log. A transaction is a {@link Begin}, its changes in order, and a {@link Commit}. */
public sealed interface Change {
    /**
     * Opens a transaction.
     *
     * @param previous the position of the transaction before it in the store, which reveals a gap
     * @param echo whether Gemel made it, applying the twin's changes; such a one never goes back to the twin
     */
    record Begin(Position position, Position previous, CommitTime time, boolean echo) implements Change {}

    record Commit() implements Change {}

    /** A change to one row. */
    sealed interface OfRow extends Change {
        Table table();

        /** An estimate of the heap that it holds. */
        default long weightBytes() {
            if (this instanceof Update update) {
                return update.after().weightBytes()
                        + (update.before() == null ? 0 : update.before().weightBytes());
            }
            if (this instanceof Delete delete) {
                return delete.before().weightBytes();
            }
            return (this instanceof Insert insert ? insert.row() : ((Load) this).row()).weightBytes();
        }
    }

    record Insert(Table table, Row row) implements OfRow {}

    /**
     * An updated row.
     *
     * @param before the whole earlier row if the node logs it, else one with at least the key's values; null if the
     *     key stayed and nothing more is known
     */
    record Update(Table table, @Nullable Row before, Row after) implements OfRow {}

    /** A deleted row, of which at least the key's values are filled in. */
    record Delete(Table table, Row before) implements OfRow {}

    record Truncate(List<Table> tables, boolean restartKeys) implements Change {}

    /**
     * One DDL statement.
     *
     * @param statement the text to show to people, with no secret in it
     * @param recipe all that the engine needs to replay it, in the engine's own format
     * @param standalone whether it must run outside any transaction; it is then alone in its own
     * @param reloaded tables whose rows follow as {@link Load}s, because a replay cannot recompute them
     */
    record SchemaChange(String statement, String recipe, boolean standalone, List<Table> reloaded) implements Change {}

    /** A row of a table that the last {@link SchemaChange} reloads. */
    record Load(Table table, Row row) implements OfRow {}

    /** From here on, the node's changes were made with this much of its twin's writes applied. */
    record Echo(Mark seen) implements Change {}

    /** A marker whose arrival proves that all committed before it has arrived. */
    record Token(UUID id) implements Change {}

    /** Broker messages for one node, in the engine's own format. Every other subscriber passes over them. */
    record Parcel(String node, Row content) implements Change {}

    /** A conflict that only the sender met, for its twin's conflict log. */
    record SharedConflict(Conflict conflict) implements Change {}
}
