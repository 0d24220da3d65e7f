package dev.gemel.postgres.schema;

import dev.gemel.postgres.connect.Sql;
import dev.gemel.postgres.schema.SqlText.Edit;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Finds the roles that a statement names. */
final class RoleNames {
    private static final Set<String> NO_NAMES = Set.of("current_user", "current_role", "session_user", "user");

    private RoleNames() {}

    static List<String> in(SqlText sql, String tag) {
        return places(sql, tag).stream()
                .filter(at -> sql.token(at).isName() && !sql.hasAny(at, NO_NAMES))
                .map(at -> sql.token(at).value())
                .filter(name -> !name.equals("public"))
                .distinct()
                .toList();
    }

    /** In a replay, SESSION_USER would be Gemel's role. */
    static SqlText withSessionUser(SqlText sql, String tag, String sessionUser) {
        return sql.with(places(sql, tag).stream()
                .filter(at -> sql.has(at, "session_user"))
                .map(at -> Edit.replace(at, at + 1, Sql.name(sessionUser)))
                .toList());
    }

    private static SortedSet<Integer> places(SqlText sql, String tag) {
        SortedSet<Integer> places = new TreeSet<>();
        switch (tag) {
            case "GRANT", "REVOKE", "ALTER DEFAULT PRIVILEGES" -> {
                after(sql, places, "to");
                after(sql, places, "from");
                after(sql, places, "granted", "by");
                if (sql.has(0, "alter")) {
                    after(sql, places, "for", "role");
                    after(sql, places, "for", "user");
                }
            }
            case "CREATE SCHEMA" -> {
                after(sql, places, "authorization");
                for (int at = sql.find(0, "grant"); at < sql.size(); at = sql.find(at + 1, "grant")) {
                    if (!sql.has(at + 1, "option")) {
                        list(sql, sql.find(at, "to") + 1, places);
                    }
                }
            }
            case "CREATE POLICY", "ALTER POLICY" -> {
                if (!sql.contains("rename", "to")) {
                    after(sql, places, "to");
                }
            }
            case "CREATE USER MAPPING", "ALTER USER MAPPING", "DROP USER MAPPING" -> after(sql, places, "for");
            case "DROP OWNED" -> after(sql, places, "owned", "by");
            default -> {
                if (sql.contains("all", "in", "tablespace")) {
                    after(sql, places, "owned", "by");
                } else if (sql.has(0, "alter") && !sql.contains("rename")) {
                    // A column may be called "owner", and in ALTER TABLE a comma starts the next action.
                    for (int at = sql.find(0, "owner", "to"); at < sql.size(); at = sql.find(at + 1, "owner", "to")) {
                        places.add(at + 2);
                    }
                }
            }
        }
        return places;
    }

    private static void after(SqlText sql, Set<Integer> places, String... words) {
        list(sql, sql.find(0, words) + words.length, places);
    }

    private static void list(SqlText sql, int from, Set<Integer> places) {
        for (int at = from; at < sql.size(); at += 2) {
            at = sql.skip(at, "group");
            places.add(at);
            if (!sql.token(at + 1).isSymbol(",")) {
                break;
            }
        }
    }
}
