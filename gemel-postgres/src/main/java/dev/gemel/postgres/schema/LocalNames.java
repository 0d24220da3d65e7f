package dev.gemel.postgres.schema;

import static java.util.stream.Collectors.joining;

import dev.gemel.postgres.schema.SqlText.Edit;
import dev.gemel.postgres.schema.SqlText.Span;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Takes temporary objects, and Gemel's, out of the lists in DROP, GRANT and REVOKE. */
final class LocalNames {
    private static final Pattern LOCAL_SCHEMA = Pattern.compile("gemel|pg_temp(_\\d+)?");
    private static final Set<String> RELATIONS = Set.of("table", "view", "sequence", "index");
    private static final Set<String> TYPES = Set.of("type", "domain");
    private static final Set<String> ROUTINES = Set.of("function", "procedure", "routine", "aggregate");

    private LocalNames() {}

    /** The statement without them; empty if it names nothing else. */
    static Optional<SqlText> strip(SqlText sql, DdlEvent event) {
        return switch (event.tag()) {
            case "GRANT", "REVOKE" -> fromGrant(sql, event);
            case "ALTER DEFAULT PRIVILEGES" -> fromDefaultPrivileges(sql);
            default -> sql.has(0, "drop") ? fromDrop(sql, event) : Optional.of(sql);
        };
    }

    /** Whether CREATE TABLE copies the columns of a temporary relation. */
    static boolean copiesTemporary(SqlText sql, DdlEvent event) {
        return IntStream.range(0, sql.size())
                .anyMatch(i -> sql.has(i, "like") && isLocal(sql, i + 1, event.temporary()));
    }

    private static Optional<SqlText> fromDrop(SqlText sql, DdlEvent event) {
        if (!sql.hasAny(1, RELATIONS) && !sql.hasAny(1, TYPES) && !sql.hasAny(1, ROUTINES)) {
            return Optional.of(sql);
        }
        int from = sql.skip(sql.skip(2, "concurrently"), "if", "exists");
        int last = sql.size() - 1;
        boolean behaviour = last > from
                && sql.hasAny(last, Set.of("cascade", "restrict"))
                && !sql.token(last - 1).isSymbol(",");
        List<String> temporary = sql.hasAny(1, ROUTINES) ? List.of() : event.temporary();
        return keep(sql, from, behaviour ? last : sql.size(), at -> !isLocal(sql, at, temporary));
    }

    private static Optional<SqlText> fromGrant(SqlText sql, DdlEvent event) {
        int kind = sql.find(0, "on") + 1;
        int to = sql.find(kind, sql.has(0, "grant") ? "to" : "from");
        boolean named = kind + 1 < to && sql.token(kind + 1).isName();
        if (named && (sql.has(kind, "schema") || sql.has(kind, "all"))) {
            return keepSchemas(sql, sql.find(kind, "schema") + 1, to);
        } else if (!named || sql.hasAny(kind, RELATIONS)) {
            return keep(sql, named ? kind + 1 : kind, to, at -> !isLocal(sql, at, event.temporary()));
        }
        return keep(sql, kind + 1, to, at -> !isLocal(sql, at, List.of()));
    }

    private static Optional<SqlText> fromDefaultPrivileges(SqlText sql) {
        int from = sql.find(0, "in", "schema") + 2;
        int to = from + 1;
        while (sql.token(to).isSymbol(",")) {
            to += 2;
        }
        return from > sql.size() ? Optional.of(sql) : keepSchemas(sql, from, to);
    }

    private static Optional<SqlText> keepSchemas(SqlText sql, int from, int to) {
        return keep(
                sql,
                from,
                to,
                at -> !LOCAL_SCHEMA.matcher(sql.token(at).value()).matches());
    }

    private static Optional<SqlText> keep(SqlText sql, int from, int to, Predicate<Integer> crosses) {
        List<Span> items = sql.items(from, to);
        List<Span> kept =
                items.stream().filter(item -> crosses.test(item.from())).toList();
        if (kept.size() == items.size()) {
            return Optional.of(sql);
        }
        String list = kept.stream().map(sql::text).collect(joining(", ", " ", " "));
        return kept.isEmpty() ? Optional.empty() : Optional.of(sql.with(Edit.replace(from, to, list)));
    }

    private static boolean isLocal(SqlText sql, int at, List<String> temporary) {
        int end = sql.skipName(at);
        return end == at + 1
                ? temporary.contains(sql.token(at).value())
                : LOCAL_SCHEMA.matcher(sql.token(end - 3).value()).matches();
    }
}
