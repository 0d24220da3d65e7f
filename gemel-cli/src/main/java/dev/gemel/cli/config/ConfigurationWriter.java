package dev.gemel.cli.config;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the text of a new configuration file. */
public final class ConfigurationWriter {
    private static final Pattern PLAIN = Pattern.compile("(?!(?i:null)$)[A-Za-z][\\w.-]*");

    private ConfigurationWriter() {}

    public static String twins(List<String> names, List<String> urls, @Nullable String listen) {
        return nodes(names, urls)
                + "twins:\n"
                + ("  nodes: " + list(names) + "  # the first is copied to the second\n")
                + monitor(listen);
    }

    /** The first node publishes to all the others: the articles, or with none the whole database. */
    public static String publication(
            List<String> names, List<String> urls, List<String> articles, @Nullable String listen) {
        return nodes(names, urls)
                + "publications:\n  main:\n"
                + ("    publisher: " + scalar(names.get(0)) + "\n")
                + (articles.isEmpty() ? "" : "    articles: " + list(articles) + "\n")
                + "subscriptions:\n"
                + names.stream()
                        .skip(1)
                        .map(name -> "  " + scalar(names.get(0) + "-to-" + name) + ": {publication: main, subscriber: "
                                + scalar(name) + "}\n")
                        .collect(joining())
                + monitor(listen);
    }

    private static String nodes(List<String> names, List<String> urls) {
        return IntStream.range(0, names.size())
                .mapToObj(i -> "  " + scalar(names.get(i)) + ": " + scalar(urls.get(i)) + "\n")
                .collect(joining("", "nodes:\n", ""));
    }

    private static String monitor(@Nullable String listen) {
        return listen == null ? "" : "monitor:\n  listen: " + scalar(listen) + "\n";
    }

    private static String list(List<String> items) {
        return items.stream().map(ConfigurationWriter::scalar).collect(joining(", ", "[", "]"));
    }

    private static String scalar(String text) {
        return PLAIN.matcher(text).matches()
                ? text
                : "'" + text.strip().replace("'", "''").replace("${", "$${") + "'";
    }
}
