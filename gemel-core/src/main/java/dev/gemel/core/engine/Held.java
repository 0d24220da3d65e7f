package dev.gemel.core.engine;

import dev.gemel.core.change.CommitTime;
import dev.gemel.core.change.Row;
import org.jspecify.annotations.Nullable;

/**
 * What a node holds under one key.
 *
 * @param copies how many equal rows there are; more than one only in a keyless table
 * @param version as in {@link Inspector.Holding}
 * @param written the node's own last write to the key, from the row or a tombstone; null if there is none
 * @param rewritten when a local schema change hid the row's commit time; null if none did
 */
public record Held(
        @Nullable Row row,
        int copies,
        String version,
        @Nullable CommitTime written,
        @Nullable CommitTime rewritten) {
    public static final Held NOTHING = new Held(null, 0, "", null, null);
}
