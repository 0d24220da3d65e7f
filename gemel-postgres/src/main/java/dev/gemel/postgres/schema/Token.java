package dev.gemel.postgres.schema;

/**
 * A token of SQL.
 *
 * @param value a word in lower case, a quoted name without its quotes, anything else as it is written
 */
record Token(Kind kind, String value, int start, int end) {
    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        OTHER,
        /** A string, a name or a comment that the text ends in. */
        UNTERMINATED
    }

    boolean isWord(String word) {
        return kind == Kind.WORD && value.equals(word);
    }

    boolean isSymbol(String symbol) {
        return kind == Kind.OTHER && value.equals(symbol);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }
}
