package dev.gemel.core.verify;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Inspector;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Settles the keys of one table that a scan found different, and repairs them if asked. */
final class TableCheck {
    private static final int LOOKS = 6;
    private static final int REPAIRS = 3;
    private static final int EXAMPLES = 20;

    private final Pair<Inspector> twins;
    private final Table table;
    private final Barrier barrier;
    private final @Nullable Consumer<List<Sighting>> mender;
    private final List<Findings.Difference> differences = new ArrayList<>();
    private final List<Row> restlessKeys = new ArrayList<>();
    private long differing;
    private long repaired;
    private long restless;

    /** @param mender null if nothing is to be repaired */
    TableCheck(Pair<Inspector> twins, Table table, Barrier barrier, @Nullable Consumer<List<Sighting>> mender) {
        this.twins = twins;
        this.table = table;
        this.barrier = barrier;
        this.mender = mender;
    }

    void examine(List<Row> suspects) {
        List<Sighting> different = settle(suspects);
        differing += different.size();
        different.stream()
                .limit(EXAMPLES - differences.size())
                .map(this::difference)
                .forEach(differences::add);
        for (int i = 0; mender != null && i < REPAIRS && !different.isEmpty(); i++) {
            mender.accept(different);
            List<Sighting> left = settle(different.stream().map(Sighting::key).toList());
            repaired += different.size() - left.size();
            different = left;
        }
    }

    Optional<Findings.TableFindings> findings() {
        return differing + restless == 0
                ? Optional.empty()
                : Optional.of(
                        new Findings.TableFindings(table, differing, repaired, differences, restless, restlessKeys));
    }

    /** The keys that stand still and differ. One that moves can look equal by chance, so it counts as neither. */
    private List<Sighting> settle(List<Row> keys) {
        List<Sighting> different = new ArrayList<>();
        Set<Row> open = new LinkedHashSet<>(keys);
        for (int look = 0; look < LOOKS && !open.isEmpty(); look++) {
            List<Sighting> before = Sighting.of(twins, table, List.copyOf(open));
            barrier.pass();
            for (Sighting still : Sighting.unmoved(twins, table, before)) {
                open.remove(still.key());
                if (still.differs()) {
                    different.add(still);
                }
            }
        }
        restless += open.size();
        open.stream().limit(EXAMPLES - restlessKeys.size()).forEach(restlessKeys::add);
        return different;
    }

    private Findings.Difference difference(Sighting seen) {
        String onlyOn = seen.second().digest().isEmpty()
                ? twins.first().node()
                : seen.first().digest().isEmpty() ? twins.second().node() : null;
        return new Findings.Difference(seen.key(), onlyOn);
    }
}
