package dev.gemel.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.change.Row;
import dev.gemel.core.engine.Held;
import dev.gemel.core.error.GemelException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads the rows of {@link Statements#read}: a number, a version, a commit time and an origin, then the values. */
final class Holdings {
    private static final int VALUES_AT = 4;

    private Holdings() {}

    /** One entry for each number from 1 to {@code count}. */
    static List<Held> of(List<List<String>> found, int count, Layout layout, LocalWrites local) {
        List<Held> held = new ArrayList<>(Collections.nCopies(count, Held.NOTHING));
        int start = 0;
        while (start < found.size()) {
            List<String> first = whole(found.get(start), layout);
            int end = start + 1;
            while (end < found.size() && whole(found.get(end), layout).get(0).equals(first.get(0))) {
                end++;
            }
            String version =
                    found.subList(start, end).stream().map(copy -> copy.get(1)).collect(joining(","));
            held.set(
                    Integer.parseInt(first.get(0)) - 1,
                    new Held(
                            Row.ofTexts(first.subList(VALUES_AT, first.size())),
                            end - start,
                            version,
                            local.read(first.get(2), first.get(3)),
                            null));
            start = end;
        }
        return held;
    }

    private static List<String> whole(List<String> row, Layout layout) {
        if (row.isEmpty()) {
            throw new GemelException(
                    GemelException.Kind.REFUSED,
                    "the rows of " + layout.name() + " are too large to read together",
                    "Read fewer at once.");
        }
        return row;
    }
}
