package dev.gemel.core.tail;

import dev.gemel.core.change.TableName;
import dev.gemel.core.topology.Patterns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Which tables some names and patterns stand for. A partition counts by the names of its ancestors too. */
public final class TableChoice {
    private final List<String> patterns;
    private final Function<TableName, List<TableName>> ancestors;
    private final Map<TableName, Boolean> known = new HashMap<>();

    public TableChoice(List<String> patterns, Function<TableName, List<TableName>> ancestors) {
        this.patterns = patterns;
        this.ancestors = ancestors;
    }

    public boolean has(TableName table) {
        return known.computeIfAbsent(
                table, name -> matches(name) || ancestors.apply(name).stream().anyMatch(this::matches));
    }

    /** To be called at each schema change, which may have attached or detached a partition. */
    public void forget() {
        known.clear();
    }

    private boolean matches(TableName table) {
        return patterns.stream().anyMatch(pattern -> Patterns.matches(pattern, table.toString()));
    }
}
