package dev.gemel.postgres.schema;

import dev.gemel.postgres.schema.SqlText.Edit;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A partition's bound may be any expression, which is evaluated once. The replay must use the source's result. */
final class PartitionBounds {
    private static final Set<String> KEYWORDS =
            Set.of("from", "to", "in", "with", "modulus", "remainder", "minvalue", "maxvalue", "null", "true", "false");
    private static final Pattern MOMENT = Pattern.compile("(?i)now|today|tomorrow|yesterday");

    private PartitionBounds() {}

    /** The statement with the evaluated bound, unless its own is made of constants. */
    static SqlText evaluated(SqlText sql, DdlEvent.@Nullable Bound bound) {
        int from = sql.find(0, "for", "values");
        if (bound == null
                || from == sql.size()
                || (sql.has(0, "alter") && !sql.token(from - 1).value().equals(bound.partition()))) {
            return sql;
        }
        int to = afterList(sql, from + 3);
        if (sql.has(from + 2, "from")) {
            to = afterList(sql, to + 1);
        }
        boolean constant = IntStream.range(from + 2, to)
                .allMatch(at -> sql.token(at).isName()
                        ? sql.hasAny(at, KEYWORDS)
                        : !MOMENT.matcher(sql.token(at).value()).find());
        return constant ? sql : sql.with(Edit.replace(from, to, bound.clause()));
    }

    private static int afterList(SqlText sql, int opening) {
        int closing = opening + 1;
        while (sql.isNested(closing)) {
            closing++;
        }
        return closing + 1;
    }
}
