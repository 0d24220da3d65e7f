package dev.gemel.core.topology;

import java.util.regex.Pattern;

/** Patterns of dotted names, in which {@code *} stands for any run of characters. */
public final class Patterns {
    private Patterns() {}

    public static boolean matches(String pattern, String name) {
        return Pattern.compile(Pattern.quote(pattern).replace("*", "\\E.*\\Q"), Pattern.DOTALL)
                .matcher(name)
                .matches();
    }
}
