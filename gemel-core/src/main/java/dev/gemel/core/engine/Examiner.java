package dev.gemel.core.engine;

import dev.gemel.core.change.TableName;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Subscription;
import dev.gemel.core.topology.TwinRules;
import java.util.List;

/** Finds what would keep a node from replicating. Changes nothing. */
public interface Examiner {
    /** What makes every other answer doubtful: the version, a standby, a pooler. */
    List<Problem> unfitness();

    boolean isSameDatabase(Examiner other);

    /** Obstacles in the server's settings. */
    List<Problem> settings();

    /** Obstacles in the twins' settings, as they meet this node's tables. */
    List<Problem> tables(TwinRules rules);

    /** Obstacles to a new installation beside the other node's: rights, room, encodings. */
    List<Problem> installing(TwinRules rules, Examiner other);

    /** Obstacles to giving this node the source's schema. */
    List<Problem> receivingSchema(Examiner source);

    /** Names of some objects that hold data or code; none in a database that a copy may fill. */
    List<String> someObjects();

    /** The replicated tables that have rows. */
    List<TableName> filledTables(TwinRules rules);

    /** Whether any agent works on this node. */
    boolean hasAgents();

    /** Whether this node has changes that the subscriber has not applied. */
    boolean isAheadOf(Examiner subscriber, Subscription way);

    /** What this node holds that never replicates. */
    List<String> notes();

    /** The statements that install Gemel. */
    String script(TwinRules rules);
}
