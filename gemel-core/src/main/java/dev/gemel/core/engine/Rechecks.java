package dev.gemel.core.engine;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.error.Problem;
import java.util.List;
import java.util.Map;

/** A twin's durable queue of what must be compared with the other twin. */
public interface Rechecks extends AutoCloseable {
    /** Takes the lock that lets one process recheck at a time, or fails as BUSY. */
    void lock();

    /**
     * Reads a bounded run of entries. Of those that say the same, one stays in the queue, with their highest trust.
     * Entries of tables that no longer replicate go.
     */
    Page read(long afterId);

    /** The highest trust that the queue has for each key; keys with no entry are left out. */
    Map<Row, Integer> trust(Table table, List<Row> keys);

    /** Whether the table has a foreign key. */
    boolean hasParents(TableName table);

    void addKeys(Table table, List<Row> keys, int trust);

    void addTable(TableName table, int trust);

    void remove(List<Long> ids);

    /** Moves entries to the end of the queue, under new ids. */
    void requeue(List<Long> ids);

    boolean hasAlert(String subject);

    void raiseAlert(String subject, Problem problem);

    void clearAlert(String subject);

    /**
     * A run of entries.
     *
     * @param nextAfterId where the next page begins; 0 if this one reached the end
     */
    record Page(List<Entry> entries, long nextAfterId) {}

    /** A trust says whose version stands if they differ: this node's (1), the twin's (-1), or not known (0). */
    sealed interface Entry {
        long id();
    }

    record KeyEntry(long id, TableName table, List<String> keyColumns, Row key, int trust) implements Entry {}

    record TableEntry(long id, TableName table, int trust) implements Entry {}

    record SchemaEntry(long id) implements Entry {}

    @Override
    void close();
}
