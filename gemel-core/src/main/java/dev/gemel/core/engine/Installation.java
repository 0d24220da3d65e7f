package dev.gemel.core.engine;

import dev.gemel.core.topology.TwinRules;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a node records about Gemel's presence in it.
 *
 * @param id changes whenever the node's log starts anew
 * @param rank 0 for the first twin, 1 for the second, -1 for a node that is no twin
 * @param publisher the id of the node whose changes this one follows; null until the first copy is whole
 * @param awaited the copy that the node is fenced for; null if it takes writes
 */
public record Installation(
        UUID id,
        String name,
        int rank,
        boolean ready,
        List<String> exclude,
        List<String> sums,
        @Nullable UUID publisher,
        Receiver.@Nullable Order awaited) {

    public boolean follows(Installation other) {
        return other.id.equals(publisher);
    }

    public boolean hasSettingsOf(TwinRules rules) {
        return exclude.equals(rules.exclude()) && sums.equals(rules.sums());
    }
}
