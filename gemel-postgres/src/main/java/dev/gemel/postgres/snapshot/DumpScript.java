package dev.gemel.postgres.snapshot;

import dev.gemel.core.change.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads pg_dump's plain script. Function bodies and comments are anyone's text and can look like statements or
 * headings, so only what stands outside all quotes counts. With every name quoted, a bare word is a keyword.
 */
final class DumpScript {
    private static final Pattern HEADING = Pattern.compile(
            "-- Name: (.*); Type: [A-Z ]+; Schema: (.*); Owner: (.*?)(; Tablespace: .*)?", Pattern.DOTALL);
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$[A-Za-z_]*\\$");
    private static final Pattern DEFAULT =
            Pattern.compile("SET default_(tablespace|table_access_method) = (?:''|\"(.*)\")", Pattern.DOTALL);

    private final String script;
    private final List<DumpEntry> entries = new ArrayList<>();
    private final List<DumpEntry.Sentence> sentences = new ArrayList<>();
    private final Map<String, String> defaults = new HashMap<>();
    private @Nullable DumpEntry heading;
    private int at;

    DumpScript(String script) {
        this.script = script;
    }

    /** The settings before the first heading are left out: they are for the dumping version, and Gemel sets its own. */
    List<DumpEntry> entries() {
        while (at < script.length()) {
            if (Character.isWhitespace(script.charAt(at))) {
                at++;
            } else if (script.startsWith("--", at) || script.charAt(at) == '\\') {
                readLine();
            } else {
                readSentence();
            }
        }
        endEntry();
        return entries;
    }

    private void readLine() {
        int end = script.indexOf('\n', at);
        Matcher line = HEADING.matcher(script).region(at, end < 0 ? script.length() : end);
        at = line.regionEnd();
        if (line.matches()) {
            endEntry();
            heading = new DumpEntry(
                    new TableName(line.group(2), line.group(1)),
                    line.group(3),
                    defaults.getOrDefault("tablespace", ""),
                    defaults.getOrDefault("table_access_method", "heap"),
                    List.of());
        }
    }

    private void endEntry() {
        DumpEntry head = heading;
        if (head != null && !sentences.isEmpty()) {
            entries.add(new DumpEntry(
                    head.object(), head.owner(), head.tablespace(), head.accessMethod(), List.copyOf(sentences)));
        }
        sentences.clear();
    }

    private void readSentence() {
        int start = at;
        StringBuilder code = new StringBuilder();
        int parentheses = 0;
        int blocks = 0;
        while (at < script.length() && (script.charAt(at) != ';' || parentheses + blocks > 0)) {
            int from = at;
            char c = script.charAt(at);
            if (c == '\'' || script.startsWith("E'", at)) {
                at += c == 'E' ? 1 : 0;
                skipQuoted('\'', c == 'E');
                code.append("''");
            } else if (c == '$' && skipDollarQuoted()) {
                code.append("''");
            } else {
                if (c == '"') {
                    skipQuoted('"', false);
                } else if (Character.isLetter(c)) {
                    blocks += blockChange(readWord(), blocks);
                } else {
                    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
                    at++;
                }
                code.append(script, from, at);
            }
        }
        String text = script.substring(start, at++);
        Matcher setting = DEFAULT.matcher(text);
        if (setting.matches()) {
            defaults.put(
                    setting.group(1),
                    Objects.requireNonNullElse(setting.group(2), "").replace("\"\"", "\""));
        } else {
            sentences.add(new DumpEntry.Sentence(text, code.toString()));
        }
    }

    /** A BEGIN ATOMIC body holds semicolons, and CASE ends with the same word as it does. */
    private static int blockChange(String word, int blocks) {
        return switch (word) {
            case "BEGIN" -> 1;
            case "CASE" -> blocks > 0 ? 1 : 0;
            case "END" -> blocks > 0 ? -1 : 0;
            default -> 0;
        };
    }

    private String readWord() {
        int from = at;
        while (at < script.length() && (Character.isLetterOrDigit(script.charAt(at)) || script.charAt(at) == '_')) {
            at++;
        }
        return script.substring(from, at);
    }

    private void skipQuoted(char quote, boolean backslashes) {
        at++;
        while (at < script.length()) {
            char c = script.charAt(at++);
            if (backslashes && c == '\\') {
                at++;
            } else if (c == quote) {
                if (at == script.length() || script.charAt(at) != quote) {
                    return;
                }
                at++;
            }
        }
    }

    private boolean skipDollarQuoted() {
        Matcher tag = DOLLAR_QUOTE.matcher(script).region(at, script.length());
        if (!tag.lookingAt()) {
            return false;
        }
        int end = script.indexOf(tag.group(), tag.end());
        at = end < 0 ? script.length() : end + tag.group().length();
        return true;
    }
}
