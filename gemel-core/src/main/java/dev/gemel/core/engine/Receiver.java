package dev.gemel.core.engine;

import dev.gemel.core.setup.CopyProgress;
import dev.gemel.core.topology.TwinRules;

/** The side of a node that takes a first copy. From the order until it follows its source, the node is fenced. */
public interface Receiver {
    /** What a fenced node waits for. The names are stored, in lower case. */
    enum Order {
        /** The schema and the rows. */
        EVERYTHING,
        /** Rows for the tables that it has. */
        ROWS,
        /** One of the others, once the rows that only this node holds are saved. */
        OVERWRITE
    }

    /** Installs if need be, and fences. But for {@link Order#OVERWRITE}, refuses a node that has data by now. */
    void order(TwinRules rules, Order order);

    /** Logs, in both nodes' conflict logs, each row of this node that the source lacks or holds otherwise. */
    long saveUnsent(TwinRules rules, Installer source);

    /** Gives up all that the node holds, but for the conflict log, to a copy of that kind. */
    void surrender(Order order);

    /**
     * Wipes what an earlier attempt left, copies, and starts to capture this node's changes.
     *
     * @param holdSchema whether to keep the source's tables from being altered meanwhile
     * @throws GemelException of kind BUSY if a schema change on the source spoiled the snapshot
     */
    void copy(Snapshot source, boolean holdSchema, CopyProgress progress);
}
