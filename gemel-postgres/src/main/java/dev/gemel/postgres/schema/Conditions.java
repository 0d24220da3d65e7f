package dev.gemel.postgres.schema;

/** Conditions that users write, and that Gemel puts between parentheses in its own statements. */
public final class Conditions {
    private Conditions() {}

    /** Whether the text stays inside parentheses that are put around it, with the closing one on a new line. */
    public static boolean isEnclosed(String text) {
        Lexer lexer = new Lexer(text, true);
        int depth = 0;
        for (Token token = lexer.next(); token != null; token = lexer.next()) {
            depth += token.isSymbol("(") ? 1 : token.isSymbol(")") ? -1 : 0;
            if (depth < 0 || token.isSymbol(";") || token.kind() == Token.Kind.UNTERMINATED) {
                return false;
            }
        }
        return depth == 0;
    }
}
