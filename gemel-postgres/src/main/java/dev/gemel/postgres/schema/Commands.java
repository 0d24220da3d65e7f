package dev.gemel.postgres.schema;

import java.util.Locale;
import java.util.Set;

/** What PostgreSQL's event triggers make of a statement. */
final class Commands {
    /** Objects of the whole server. Statements about them fire no event trigger. */
    private static final Set<String> SHARED =
            Set.of("database", "role", "user", "group", "tablespace", "event", "system");

    private static final Set<String> SHARED_GRANTS = Set.of("database", "tablespace", "parameter");
    private static final Set<String> TABLE_ADJECTIVES = Set.of("global", "local", "temp", "temporary", "unlogged");
    private static final int LONGEST_OPENING = 8;

    private Commands() {}

    /** Whether the end trigger counts the statement: all that fire it, but REINDEX and tables sent from the catalog. */
    static boolean isCounted(String statement, boolean conformingStrings) {
        // Most of a long script is often INSERTs, which need not be read past their first word.
        Token first = new Lexer(statement, conformingStrings).next();
        return switch (first == null || first.kind() != Token.Kind.WORD ? "" : first.value()) {
            case "create", "alter", "drop" -> isCountedDefinition(new SqlText(statement, conformingStrings));
            case "comment", "security" -> {
                SqlText sql = new SqlText(statement, conformingStrings);
                yield !sql.hasAny(sql.find(0, "on") + 1, SHARED);
            }
            case "grant", "revoke" -> isCountedGrant(new SqlText(statement, conformingStrings));
            case "refresh" -> true;
            default -> false;
        };
    }

    private static boolean isCountedDefinition(SqlText sql) {
        if (sql.hasAny(1, SHARED)) {
            return sql.has(1, "user", "mapping") && (sql.has(3, "for") || sql.has(3, "if"));
        }
        int kind = 1;
        while (sql.hasAny(kind, TABLE_ADJECTIVES)) {
            kind++;
        }
        return !(sql.has(0, "create") && sql.has(kind, "table") && sql.contains("as"));
    }

    /** Without ON, it grants a role. A table may be called "database", and then no name follows. */
    private static boolean isCountedGrant(SqlText sql) {
        int on = sql.find(0, "on");
        boolean shared = sql.hasAny(on + 1, SHARED_GRANTS)
                && sql.token(on + 2).isName()
                && !sql.hasAny(on + 2, Set.of("to", "from"));
        return on < sql.size() && !shared;
    }

    /** Whether the statement can be the one that PostgreSQL reported under this command tag. */
    static boolean fits(SqlText sql, String tag) {
        String[] words = tag.toLowerCase(Locale.ROOT).split(" ", -1);
        int found = sql.has(0, words[0]) ? 1 : 0;
        for (int i = 1; found > 0 && found < words.length && i < LONGEST_OPENING; i++) {
            // CREATE LANGUAGE with no handler is carried out as CREATE EXTENSION.
            if (sql.has(i, words[found]) || (words[found].equals("extension") && sql.has(i, "language"))) {
                found++;
            }
        }
        return found == words.length;
    }
}
