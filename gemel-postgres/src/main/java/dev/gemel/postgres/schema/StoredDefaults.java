package dev.gemel.postgres.schema;

import dev.gemel.postgres.connect.Sql;
import dev.gemel.postgres.schema.DdlEvent.StoredDefault;
import dev.gemel.postgres.schema.SqlText.Edit;
import dev.gemel.postgres.schema.SqlText.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Makes ADD COLUMN give the older rows the value that they got on the source, where {@code now()} would give another:
 * the column is added with that value as its default, and then gets its real one.
 */
final class StoredDefaults {
    private static final Set<String> AFTER_DEFAULT = Set.of(
            "constraint", "null", "check", "unique", "primary", "references", "collate", "deferrable", "initially");
    private static final Set<String> CONSTRAINTS = Set.of("constraint", "check", "unique", "primary", "foreign");

    private StoredDefaults() {}

    /** The statements that stand in for an ALTER TABLE. */
    static List<String> apply(SqlText sql, List<StoredDefault> stored) {
        int name = sql.skip(sql.skip(2, "if", "exists"), "only");
        int actions = sql.token(name).isSymbol("(") ? sql.skipName(name + 1) + 1 : sql.skipName(name);
        actions += sql.token(actions).isSymbol("*") ? 1 : 0;
        List<Edit> edits = new ArrayList<>();
        List<String> afterwards = new ArrayList<>();
        for (Span action : sql.items(actions, sql.size())) {
            int column = sql.skip(sql.skip(action.from() + 1, "column"), "if", "not", "exists");
            if (!sql.has(action.from(), "add") || sql.hasAny(column, CONSTRAINTS)) {
                continue;
            }
            Optional<StoredDefault> found = stored.stream()
                    .filter(each -> each.column().equals(sql.token(column).value()))
                    .findFirst();
            if (found.isEmpty()) {
                continue;
            }
            String value = Sql.literal(found.get().value());
            String alter = "ALTER COLUMN " + Sql.name(found.get().column());
            int start = startOfDefault(sql, column, action.to());
            if (start > action.to()) {
                // The default is its domain's.
                edits.add(Edit.insert(action.to(), "DEFAULT " + value));
                afterwards.add(sql.text(new Span(0, actions)) + " " + alter + " DROP DEFAULT");
            } else {
                Span expression = new Span(start, endOfDefault(sql, start, action.to()));
                edits.add(new Edit(expression, " " + value + " "));
                if (!found.get().constant()) {
                    edits.add(Edit.insert(action.to(), ", " + alter + " SET DEFAULT " + sql.text(expression)));
                }
            }
        }
        return Stream.concat(Stream.of(sql.with(edits).text()), afterwards.stream())
                .toList();
    }

    /** DEFAULT is also a foreign key's action. */
    private static int startOfDefault(SqlText sql, int from, int to) {
        int at = sql.find(from, "default");
        while (at < to && sql.has(at - 1, "set") && sql.has(at - 3, "on")) {
            at = sql.find(at + 1, "default");
        }
        return at + 1;
    }

    private static int endOfDefault(SqlText sql, int from, int to) {
        int cases = 0;
        for (int at = from; at < to; at++) {
            if (sql.isNested(at)) {
                continue;
            }
            boolean constraint = sql.hasAny(at, AFTER_DEFAULT) || (sql.has(at, "not") && !sql.has(at - 1, "is"));
            if (cases == 0 && at > from && constraint) {
                return at;
            }
            cases += sql.has(at, "case") ? 1 : sql.has(at, "end") ? -1 : 0;
        }
        return to;
    }
}
