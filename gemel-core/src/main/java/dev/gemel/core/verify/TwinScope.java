package dev.gemel.core.verify;

import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import dev.gemel.core.engine.Inspector;
import dev.gemel.core.engine.Mender;
import dev.gemel.core.engine.Node;
import dev.gemel.core.topology.TwinRules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Twins must be alike in everything, but for the rows of excluded tables. */
record TwinScope(TwinRules rules, Pair<Node> nodes, Pair<Inspector> twins) implements Scope {
    @Override
    public Map<TableName, Long> tables() {
        Map<TableName, Long> sizes = new LinkedHashMap<>(twins.first().tables());
        sizes.keySet().removeIf(rules::excludes);
        return sizes;
    }

    @Override
    public List<String> schemaDifferences(Flow flow) {
        return SchemaPicture.lastingDifferences(twins, flow)
                // Objects that keep changing are DDL on its way, unless nothing is on its way.
                .orElseGet(() ->
                        flow.stall() == null ? List.of() : Comparison.schemaDifferences(twins.first(), twins.second()));
    }

    @Override
    public Optional<Table> layout(TableName name) {
        return Comparison.sharedLayout(twins, name);
    }

    @Override
    public boolean checksConstraints() {
        return true;
    }

    @Override
    public Mender openMender(boolean second) {
        return (second ? nodes.second() : nodes.first()).openMender();
    }
}
