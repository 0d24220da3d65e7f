package dev.gemel.core.verify;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Inspector;
import dev.gemel.core.engine.Inspector.Holding;
import dev.gemel.core.engine.Mender;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What both twins held under a key. If a {@link Barrier} lies between two sightings and the key has not moved, no
 * change to it is on its way, and the sighting is the truth.
 */
record Sighting(Row key, Holding first, Holding second) {
    static List<Sighting> of(Pair<Inspector> twins, Table table, List<Row> keys) {
        Pair<List<Holding>> held = twins.map(twin -> twin.holdings(table, keys));
        return IntStream.range(0, keys.size())
                .mapToObj(i -> new Sighting(
                        keys.get(i), held.first().get(i), held.second().get(i)))
                .toList();
    }

    /** Looks at the same keys again, and gives the sightings that still hold. */
    static List<Sighting> unmoved(Pair<Inspector> twins, Table table, List<Sighting> earlier) {
        Set<Sighting> now =
                Set.copyOf(of(twins, table, earlier.stream().map(Sighting::key).toList()));
        return earlier.stream().filter(now::contains).toList();
    }

    boolean differs() {
        return !first.digest().equals(second.digest());
    }

    Mender.Repair repair(boolean fromFirst) {
        return fromFirst
                ? new Mender.Repair(key, first.version(), second.version())
                : new Mender.Repair(key, second.version(), first.version());
    }
}
