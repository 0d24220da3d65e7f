package dev.gemel.core.engine;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import java.util.List;

/** Writes repairs into a twin, such that they do not travel back. */
public interface Mender extends AutoCloseable {
    /**
     * Makes keys hold what the source holds under them now. What it overwrites goes to both conflict logs.
     *
     * @param table the layout by which the keys are given, as {@link Inspector#table} tells it
     * @return how many keys were written; a key whose version has moved on either node is left alone
     */
    int repair(Table table, List<Repair> repairs, Node source);

    /** Like {@link #repair}, after a conflict: the children that it leaves without a parent are rechecked. */
    int settle(Table table, List<Repair> repairs, Node source);

    /** Those of the keys whose rows refer to a parent that the node does not have. */
    List<Row> orphans(Table table, List<Row> keys, String twin);

    /** Gives the rows under these keys their foreign key's action if they lack a parent, and has them rechecked. */
    void mendOrphans(Table table, List<Row> keys, String twin);

    /** A key, and the {@link Inspector.Holding#version}s under which it was seen to differ. */
    record Repair(Row key, String sourceVersion, String targetVersion) {}

    @Override
    void close();
}
