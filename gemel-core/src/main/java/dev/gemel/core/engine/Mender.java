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

    /** A key, and the {@link Inspector.Holding#version}s under which it was seen to differ. */
    record Repair(Row key, String sourceVersion, String targetVersion) {}

    @Override
    void close();
}
