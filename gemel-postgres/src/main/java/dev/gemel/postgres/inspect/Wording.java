package dev.gemel.postgres.inspect;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Takes out of printed SQL what changes when it is dumped and restored, or printed by another version: the places of
 * casts between string types, column aliases, and the qualifier of a query's only table. The server prints keywords
 * in upper case and quotes any name that has upper case, so the two cannot be confused.
 */
final class Wording {
    private static final Pattern TOKEN =
            Pattern.compile("'[^']*+(?:''[^']*+)*+'|\"[^\"]*+(?:\"\"[^\"]*+)*+\"|[\\w$]+|::|[-+*/<>=~!@#%^&|`?]+|\\S");
    private static final Set<String> AFTER_FROM = Set.of(
            "WHERE",
            "GROUP",
            "HAVING",
            "WINDOW",
            "ORDER",
            "LIMIT",
            "OFFSET",
            "FETCH",
            "FOR",
            "UNION",
            "INTERSECT",
            "EXCEPT",
            "RETURNING",
            "TABLESAMPLE",
            "ON",
            ";");
    private static final Set<String> STRING_TYPES = Set.of("text", "bpchar", "name", "unknown");
    private static final Set<String> TIGHT_BEFORE = Set.of(",", ")", "[", "]", ".", "::", ";");
    private static final Set<String> TIGHT_AFTER = Set.of("(", "[", ".", "::");

    private final List<String> tokens;

    private Wording(String sql) {
        tokens = TOKEN.matcher(sql).results().map(MatchResult::group).toList();
    }

    static String normal(String sql) {
        return new Wording(sql).normal();
    }

    private String normal() {
        Set<String> soleTables = soleTables();
        StringBuilder normal = new StringBuilder();
        String previous = "(";
        for (int i = 0; i < tokens.size(); ) {
            String token = at(i);
            if (stringCastLength(i) > 0) {
                i += stringCastLength(i);
            } else if ((token.equals("AS") && isName(at(i + 1)))
                    || (soleTables.contains(token) && at(i + 1).equals("."))) {
                i += 2;
            } else {
                normal.append(TIGHT_BEFORE.contains(token) || TIGHT_AFTER.contains(previous) ? "" : " ")
                        .append(token);
                previous = token;
                i++;
            }
        }
        return normal.toString();
    }

    private int stringCastLength(int i) {
        if (!at(i).equals("::")) {
            return 0;
        }
        int length = STRING_TYPES.contains(at(i + 1))
                ? 2
                : at(i + 1).equals("character") && at(i + 2).equals("varying") ? 3 : 0;
        if (length == 0 || at(i + length).equals("(") || at(i + length).equals(".")) {
            return 0;
        }
        return at(i + length).equals("[") && at(i + length + 1).equals("]") ? length + 2 : length;
    }

    /** The names of the tables that outermost queries read alone. Since version 16 their columns are printed bare. */
    private Set<String> soleTables() {
        Set<String> names = new HashSet<>();
        boolean inFrom = false;
        String last = "";
        int depth = 0;
        for (int i = 0; i <= tokens.size(); i++) {
            String token = i < tokens.size() ? at(i) : ";";
            depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
            if (depth > 0) {
                continue;
            }
            if (token.equals("FROM") && !at(i - 1).equals("DISTINCT")) {
                inFrom = true;
            } else if (token.equals(",") || token.equals("JOIN")) {
                inFrom = false;
            } else if (inFrom && AFTER_FROM.contains(token)) {
                names.add(last);
                inFrom = false;
            } else if (isName(token)) {
                last = token;
            }
        }
        return names;
    }

    private static boolean isName(String token) {
        return !token.isEmpty()
                && (token.charAt(0) == '"' || token.charAt(0) == '_' || Character.isLowerCase(token.charAt(0)));
    }

    private String at(int i) {
        return i >= 0 && i < tokens.size() ? tokens.get(i) : "";
    }
}
