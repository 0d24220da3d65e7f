package dev.gemel.core.verify;

import dev.gemel.core.engine.Inspector;
import dev.gemel.core.engine.Inspector.Definition;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Both nodes' schemas at about one moment. */
record SchemaPicture(Pair<String> nodes, Pair<Map<String, Definition>> objects) {
    private static final int CONFIRMATIONS = 2;
    private static final int CONTEXT_CHARS = 30;
    private static final int SHOWN_CHARS = 110;

    static SchemaPicture take(Pair<Inspector> inspectors) {
        return new SchemaPicture(inspectors.map(Inspector::node), inspectors.mapAtOnce(Inspector::schema));
    }

    /** Leaves out what only the second node has, but for further columns of a table that both have. */
    SchemaPicture withoutOwnObjectsOfSecond() {
        Map<String, Definition> shared = new HashMap<>(objects.second());
        shared.entrySet()
                .removeIf(object -> !objects.first().containsKey(object.getKey())
                        && !(object.getKey().startsWith("table column ")
                                && objects.first().containsKey(object.getValue().parent())));
        return new SchemaPicture(nodes, new Pair<>(objects.first(), shared));
    }

    /** A sentence for each object that differs. The parts of a missing object are not named again. */
    Map<String, String> differences() {
        Map<String, String> found = new TreeMap<>();
        missing(objects.first(), objects.second(), nodes.first(), found);
        missing(objects.second(), objects.first(), nodes.second(), found);
        objects.first().forEach((name, own) -> {
            Definition other = objects.second().get(name);
            if (other != null && !other.text().equals(own.text())) {
                int at = Arrays.mismatch(own.text().toCharArray(), other.text().toCharArray());
                found.put(
                        name,
                        "%s differs: on %s \"%s\", on %s \"%s\""
                                .formatted(
                                        name,
                                        nodes.first(),
                                        around(own.text(), at),
                                        nodes.second(),
                                        around(other.text(), at)));
            }
        });
        return found;
    }

    /**
     * The differences that no DDL on its way explains: those in objects that stand still while the barrier is passed.
     * Empty if the barrier fails, or if all that differs keeps changing.
     */
    static Optional<List<String>> lastingDifferences(Pair<Inspector> inspectors, Barrier barrier) {
        SchemaPicture before = take(inspectors);
        Map<String, String> lasting = before.differences();
        // An object that is altered back and forth can look unchanged once.
        for (int round = 0; round < CONFIRMATIONS && !lasting.isEmpty(); round++) {
            if (!barrier.pass()) {
                return Optional.empty();
            }
            SchemaPicture now = take(inspectors);
            lasting.keySet().removeIf(name -> !now.versions(name).equals(before.versions(name)));
            if (lasting.isEmpty() && !now.differences().isEmpty()) {
                return Optional.empty();
            }
        }
        return Optional.of(List.copyOf(lasting.values()));
    }

    private Pair<Optional<Definition>> versions(String name) {
        return objects.map(schema -> Optional.ofNullable(schema.get(name)));
    }

    private static void missing(
            Map<String, Definition> here, Map<String, Definition> there, String node, Map<String, String> found) {
        here.forEach((name, definition) -> {
            boolean parentIsMissing = here.containsKey(definition.parent()) && !there.containsKey(definition.parent());
            if (!there.containsKey(name) && !parentIsMissing) {
                found.put(name, name + " is only on " + node);
            }
        });
    }

    private static String around(String text, int at) {
        int from = text.length() <= SHOWN_CHARS ? 0 : Math.max(0, at - CONTEXT_CHARS);
        int to = Math.min(text.length(), from + SHOWN_CHARS);
        return (from > 0 ? "..." : "")
                + text.substring(from, to).replaceAll("\\s+", " ")
                + (to < text.length() ? "..." : "");
    }
}
