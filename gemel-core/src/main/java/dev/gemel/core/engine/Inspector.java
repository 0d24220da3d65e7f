package dev.gemel.core.engine;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's schema and rows, as far as comparing two nodes needs them. Columns are matched by name, so a {@link Table}
 * of one node may be given to the other.
 */
public interface Inspector extends AutoCloseable {
    /** The node's name. */
    String node();

    /** The tables whose rows can replicate, each with an estimate of how many it has. */
    Map<TableName, Long> tables();

    /** The layout of a replicated table; empty if there is none of that name. */
    Optional<Table> table(TableName name);

    /** What the node holds under each key, in the keys' order. In a keyless table the key is the whole row. */
    List<Holding> holdings(Table table, List<Row> keys);

    /** Sums up a slice's rows by the lowest {@code bits} of their keys' hashes. Empty buckets are left out. */
    Map<Long, Bucket> buckets(Table table, Slice slice, int bits);

    /** A slice's keys, in ascending order of their hashes. Ask nothing else until the cursor is closed. */
    KeyCursor keys(Table table, Slice slice);

    /** The users' objects, by kind and name. */
    Map<String, Definition> schema();

    /** The constraints that rows break, among those that the node does not enforce on replicated rows. */
    List<Violation> violations();

    /**
     * What a node holds under one key.
     *
     * @param digest equal on two nodes exactly if they hold equal rows, equally often; empty if there is no row
     * @param version changes with every write of those rows; empty if there is no row
     */
    record Holding(String digest, String version) {}

    /** The rows whose keys' hashes have one of the given values in their lowest {@code bits}. */
    record Slice(int bits, List<Long> buckets) {
        public static final Slice ALL = new Slice(0, List.of(0L));
    }

    record Bucket(long rows, String digest) {}

    record KeyDigest(long hash, Row key, String digest) {}

    interface KeyCursor extends AutoCloseable {
        /** The next key; null after the last. */
        @Nullable
        KeyDigest next();

        @Override
        void close();
    }

    /**
     * One object of the schema.
     *
     * @param parent the object that it is a part of, or empty
     * @param text equal on two nodes exactly if the objects are alike
     * @param version changes when the object is dropped and made again
     */
    record Definition(String parent, String text, String version) {}

    /**
     * A broken constraint.
     *
     * @param count how many distinct values break it
     * @param examples the first few of those values
     */
    record Violation(Kind kind, TableName table, String constraint, long count, List<String> examples) {
        public enum Kind {
            ORPHAN,
            DUPLICATE
        }
    }

    @Override
    void close();
}
