package dev.gemel.postgres;

import dev.gemel.core.engine.Engine;
import dev.gemel.core.engine.Node;
import dev.gemel.postgres.connect.PostgresConnector;
import java.util.Map;
import java.util.regex.Pattern;

/** PostgreSQL. */
public final class PostgresEngine implements Engine {
    /** A URI, a JDBC URL, or libpq's {@code keyword=value} form. */
    private static final Pattern URL = Pattern.compile("(?i)\\s*(postgres(ql)?://|jdbc:postgresql:|\\w+\\s*=)");

    @Override
    public boolean accepts(String url) {
        return URL.matcher(url).lookingAt();
    }

    @Override
    public Node node(String name, String url, Map<String, String> environment) {
        return new PostgresNode(PostgresConnector.of(name, url, environment));
    }
}
