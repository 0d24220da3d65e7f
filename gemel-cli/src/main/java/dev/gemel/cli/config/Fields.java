package dev.gemel.cli.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The keys of an entry that the user names, such as one publication. Making one refuses any other key. */
final class Fields {
    private final Value entry;
    private final Map<String, Value> values;

    Fields(Value entry, List<String> known) {
        this.entry = entry;
        this.values = entry.entries();
        values.forEach((name, value) -> {
            if (!known.contains(name)) {
                throw value.error(
                        "unknown key " + value.path(),
                        "Did you mean " + Spelling.nearest(name, known) + "? Valid keys here: "
                                + String.join(", ", known) + ".");
            }
        });
    }

    /** Present too if the key stands there with nothing after it. */
    Optional<Value> given(String key) {
        return Optional.ofNullable(values.get(key));
    }

    Value required(String key, String example) {
        return given(key)
                .orElseThrow(() -> entry.error(entry.pathOf(key) + " is missing", "Add it, for example: " + example));
    }
}
