package dev.gemel.cli.config;

import dev.gemel.core.topology.Article;
import dev.gemel.core.topology.Patterns;
import dev.gemel.core.topology.Publication;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the key {@code publications}. Whether tables, columns and filters exist is for {@code check} to say. */
final class PublicationReader {
    private static final List<String> KEYS = List.of("publisher", "articles", "access");
    private static final List<String> ARTICLE_KEYS = List.of("table", "columns", "where");
    private static final String EVERY_TABLE = Article.EVERYTHING.table();

    private PublicationReader() {}

    static Map<String, Publication> read(Settings settings, Set<String> nodes) {
        Map<String, Publication> publications = new LinkedHashMap<>();
        settings.entries(Key.PUBLICATIONS).forEach((name, value) -> {
            Names.check("publication", name, value, publications.keySet());
            Fields fields = new Fields(value, KEYS);
            publications.put(
                    name,
                    new Publication(
                            name,
                            Names.oneOf("node", fields.required("publisher", "publisher: east"), nodes),
                            fields.given("articles")
                                    .map(PublicationReader::articles)
                                    .orElse(List.of()),
                            fields.given("access")
                                    .map(PublicationReader::distinct)
                                    .orElse(List.of()),
                            value.origin()));
        });
        return publications;
    }

    private static List<Article> articles(Value list) {
        if (list.items().isEmpty()) {
            // Taking it for the whole database would publish all once the last article is deleted.
            throw list.error(
                    list.path() + " is empty", "Name a table, or remove the key to publish the whole database.");
        }
        List<Article> articles = new ArrayList<>();
        for (Value value : list.items()) {
            Article article = article(value);
            articles.forEach(earlier -> checkOrder(earlier, article, value));
            articles.add(article);
        }
        Article first = articles.get(0);
        boolean whole = articles.size() == 1 && first.table().equals(EVERY_TABLE) && first.where() == null;
        return whole ? List.of() : List.copyOf(articles);
    }

    private static Article article(Value value) {
        if (!value.hasEntries()) {
            return new Article(table(value), List.of(), null, value.origin());
        }
        Fields fields = new Fields(value, ARTICLE_KEYS);
        String table = table(fields.required("table", "table: public.customer"));
        return new Article(
                table,
                fields.given("columns").map(list -> columns(table, list)).orElse(List.of()),
                fields.given("where").map(Value::text).orElse(null),
                value.origin());
    }

    static String table(Value value) {
        return value.text().equals("*") ? EVERY_TABLE : Names.pattern(value, "schema.table");
    }

    private static List<String> columns(String table, Value list) {
        if (table.contains("*")) {
            throw list.error(
                    list.path() + ": the pattern " + table
                            + " cannot have a column list, since its tables' columns differ",
                    "Give each table that needs one an article of its own; a name goes before any pattern.");
        }
        List<String> columns = distinct(list);
        if (columns.isEmpty()) {
            throw list.error(list.path() + " is empty", "Name the columns, or remove the key to publish all.");
        }
        return columns;
    }

    private static List<String> distinct(Value list) {
        Set<String> names = new LinkedHashSet<>();
        for (Value item : list.items()) {
            if (!names.add(item.text())) {
                throw item.error(list.path() + " names " + item.shown() + " twice", "Remove one.");
            }
        }
        return List.copyOf(names);
    }

    /** A table follows the first pattern that it matches, so a filter further down would let rows through. */
    private static void checkOrder(Article earlier, Article later, Value value) {
        if (earlier.table().equals(later.table())) {
            throw value.error(
                    value.path() + ": " + later.table() + " is given twice, first at " + earlier.origin(),
                    "Keep one of them.");
        }
        if (later.where() != null
                && earlier.isPattern()
                && later.isPattern()
                && (Patterns.matches(earlier.table(), later.table())
                        || (earlier.where() == null && overlap(earlier.table(), later.table())))) {
            throw value.error(
                    value.path() + ": the filter of " + later.table() + " would not hold for tables that match "
                            + earlier.table() + ", which comes first",
                    "Move this article above " + earlier.table() + ".");
        }
    }

    /** Two patterns share a name unless their fixed starts or their fixed ends disagree. */
    private static boolean overlap(String a, String b) {
        String startA = a.substring(0, a.indexOf('*'));
        String startB = b.substring(0, b.indexOf('*'));
        String endA = a.substring(a.lastIndexOf('*') + 1);
        String endB = b.substring(b.lastIndexOf('*') + 1);
        return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
    }
}
