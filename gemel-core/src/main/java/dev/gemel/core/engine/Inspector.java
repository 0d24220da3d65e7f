package dev.gemel.core.engine;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import java.util.List;
import java.util.Optional;

/** A node's schema and rows, as far as comparing two nodes needs them. */
public interface Inspector extends AutoCloseable {
    /** The layout of a replicated table; empty if there is none of that name. */
    Optional<Table> table(TableName name);

    /** What the node holds under each key, in the keys' order. In a keyless table the key is the whole row. */
    List<Holding> holdings(Table table, List<Row> keys);

    /**
     * What a node holds under one key.
     *
     * @param digest equal on two nodes exactly if they hold equal rows, equally often; empty if there is no row
     * @param version changes with every write of those rows; empty if there is no row
     */
    record Holding(String digest, String version) {}

    @Override
    void close();
}
