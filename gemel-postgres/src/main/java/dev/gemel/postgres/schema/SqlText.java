package dev.gemel.postgres.schema;

import static java.util.stream.Collectors.joining;

import dev.gemel.postgres.connect.Sql;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/** One statement with its tokens, for finding clauses and for rewriting parts of it. */
final class SqlText {
    private final String text;
    private final boolean conformingStrings;
    private final List<Token> tokens = new ArrayList<>();
    private final BitSet nested = new BitSet();

    /** The tokens from one index up to, and without, another. */
    record Span(int from, int to) {}

    /** Puts text in the place of a span, or before its first token if it is empty. */
    record Edit(Span span, String text) {
        static Edit replace(int from, int to, String text) {
            return new Edit(new Span(from, to), text);
        }

        static Edit insert(int before, String text) {
            return replace(before, before, " " + text + " ");
        }
    }

    SqlText(String text, boolean conformingStrings) {
        this.text = text;
        this.conformingStrings = conformingStrings;
        Lexer lexer = new Lexer(text, conformingStrings);
        int depth = 0;
        for (Token token = lexer.next(); token != null; token = lexer.next()) {
            depth -= token.isSymbol(")") || token.isSymbol("]") ? 1 : 0;
            nested.set(tokens.size(), depth > 0);
            depth += token.isSymbol("(") || token.isSymbol("[") ? 1 : 0;
            tokens.add(token);
        }
    }

    String text() {
        return text;
    }

    String text(Span span) {
        return text.substring(token(span.from()).start(), token(span.to() - 1).end());
    }

    boolean conformingStrings() {
        return conformingStrings;
    }

    int size() {
        return tokens.size();
    }

    /** The token at an index; an empty one past either end. */
    Token token(int index) {
        return index >= 0 && index < size()
                ? tokens.get(index)
                : new Token(Token.Kind.OTHER, "", text.length(), text.length());
    }

    boolean isNested(int index) {
        return nested.get(index);
    }

    /** Whether these keywords stand at the index. After a dot, even a reserved word is a name. */
    boolean has(int index, String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!token(index + i).isWord(words[i])) {
                return false;
            }
        }
        return !token(index - 1).isSymbol(".");
    }

    boolean hasAny(int index, Set<String> words) {
        String word = token(index).value();
        return words.contains(word) && has(index, word);
    }

    /** The index after these keywords if they stand at the index, else the index itself. */
    int skip(int index, String... words) {
        return has(index, words) ? index + words.length : index;
    }

    /** The index after the name, perhaps qualified, that starts at the index. */
    int skipName(int index) {
        int end = index + 1;
        while (token(end).isSymbol(".")) {
            end += 2;
        }
        return end;
    }

    /** Where these keywords next stand outside parentheses; {@link #size} if nowhere. */
    int find(int from, String... words) {
        int index = from;
        while (index < size() && (isNested(index) || !has(index, words))) {
            index++;
        }
        return Math.min(index, size());
    }

    boolean contains(String... words) {
        return find(0, words) < size();
    }

    /** The items of a list with commas. */
    List<Span> items(int from, int to) {
        List<Span> items = new ArrayList<>();
        int start = from;
        for (int i = from; i <= to; i++) {
            if (i == to || (token(i).isSymbol(",") && !isNested(i))) {
                if (i > start) {
                    items.add(new Span(start, i));
                }
                start = i + 1;
            }
        }
        return items;
    }

    /** The statement after the edits, which are in order and do not overlap. */
    SqlText with(List<Edit> edits) {
        if (edits.isEmpty()) {
            return this;
        }
        StringBuilder edited = new StringBuilder();
        int done = 0;
        for (Edit edit : edits) {
            Span span = edit.span();
            int start = token(span.from()).start();
            edited.append(text, done, start).append(edit.text());
            done = span.to() > span.from() ? token(span.to() - 1).end() : start;
        }
        return new SqlText(edited.append(text, done, text.length()).toString(), conformingStrings);
    }

    SqlText with(Edit edit) {
        return with(List.of(edit));
    }

    /** The statement without regard to spacing, comments, the case of keywords or needless quotes. */
    String normalized() {
        return tokens.stream()
                .map(token -> token.isName() ? Sql.name(token.value()) : token.value())
                .collect(joining(" "));
    }
}
