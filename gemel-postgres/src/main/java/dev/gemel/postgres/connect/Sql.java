package dev.gemel.postgres.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gemel.core.change.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Quoting, and the SQL that is kept in resources. */
public final class Sql {
    private Sql() {}

    public static String name(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    public static String name(TableName table) {
        return name(table.schema()) + "." + name(table.name());
    }

    /** A string constant that means the same under any setting. */
    public static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    /** The text of a file beside the class. */
    public static String resource(Class<?> owner, String file) {
        try (InputStream in = requireNonNull(owner.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
