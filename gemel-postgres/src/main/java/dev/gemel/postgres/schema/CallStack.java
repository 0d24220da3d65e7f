package dev.gemel.postgres.schema;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads an error context, whose innermost frame quotes a query string without escaping it. */
final class CallStack {
    private static final String OPENING = "SQL statement \"";
    private static final Pattern CLOSING = Pattern.compile(
            "\"(\\z|\n(PL/\\w+ (function|procedure|anonymous)|SQL (function|statement|expression) \"))");

    private CallStack() {}

    /** The innermost query string. It ends at the first frame that does not begin inside one of its own quotes. */
    static Optional<String> innermostQuery(String stack, boolean conformingStrings) {
        if (stack.startsWith(OPENING)) {
            Matcher closing = CLOSING.matcher(stack).region(OPENING.length(), stack.length());
            while (closing.find()) {
                String query = stack.substring(OPENING.length(), closing.start());
                if (isComplete(query, conformingStrings)) {
                    return Optional.of(query);
                }
            }
        }
        return Optional.empty();
    }

    /** Such a name, once quoted, cannot be told from the end of the query, which would then be cut short. */
    static boolean imitatesFrame(String name) {
        return name.contains("\nPL/") || name.contains("\nSQL ");
    }

    private static boolean isComplete(String query, boolean conformingStrings) {
        Lexer lexer = new Lexer(query, conformingStrings);
        for (Token token = lexer.next(); token != null; token = lexer.next()) {
            if (token.kind() == Token.Kind.UNTERMINATED) {
                return false;
            }
        }
        return true;
    }
}
