package dev.gemel.postgres.schema;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The tables that a schema change seems to be about. Good enough to choose what to show, and for nothing else. */
public final class Mentions {
    private static final String NAME = "(\"(?:[^\"]|\"\")++\"|[\\p{L}\\w$]++)";
    private static final Pattern QUALIFIED = Pattern.compile("(?<= )" + NAME + "\\." + NAME);

    /** Only the text has the table of an index or a grant, and the name before a rename. */
    private static final Pattern IN_TEXT =
            Pattern.compile("(?i)\\b(?:table|on)\\s+(?:(?:if|not|exists|only|table)\\s+)*+(?:" + NAME + "\\.)?" + NAME);

    private Mentions() {}

    public static List<TableName> in(Change.SchemaChange change) {
        List<TableName> names = new ArrayList<>();
        for (String object : Recipe.of(change).objects()) {
            Matcher name = QUALIFIED.matcher(object);
            if (name.find()) {
                names.add(new TableName(plain(name.group(1)), plain(name.group(2))));
            }
        }
        String usualSchema = names.isEmpty() ? "public" : names.get(0).schema();
        for (Matcher name = IN_TEXT.matcher(change.statement()); name.find(); ) {
            names.add(new TableName(name.group(1) == null ? usualSchema : plain(name.group(1)), plain(name.group(2))));
        }
        return names;
    }

    private static String plain(String name) {
        return name.startsWith("\"")
                ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
                : name.toLowerCase(Locale.ROOT);
    }
}
