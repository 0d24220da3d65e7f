package dev.gemel.cli.config;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes the text of a new configuration file. */
public final class ConfigurationWriter {
    private static final Pattern PLAIN = Pattern.compile("(?!(?i:null)$)[A-Za-z]\\w*");

    private ConfigurationWriter() {}

    public static String twins(List<String> names, List<String> urls, @Nullable String listen) {
        String first = scalar(names.get(0));
        String second = scalar(names.get(1));
        return "nodes:\n"
                + ("  " + first + ": " + scalar(urls.get(0)) + "\n")
                + ("  " + second + ": " + scalar(urls.get(1)) + "\n")
                + "twins:\n"
                + ("  nodes: [" + first + ", " + second + "]  # the first is copied to the second\n")
                + (listen == null ? "" : "monitor:\n  listen: " + scalar(listen) + "\n");
    }

    private static String scalar(String text) {
        return PLAIN.matcher(text).matches()
                ? text
                : "'" + text.strip().replace("'", "''").replace("${", "$${") + "'";
    }
}
