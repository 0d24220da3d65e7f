package dev.gemel.core.topology;

import dev.gemel.core.outlet.Outlet;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The changes of some tables, and who is told of them.
 *
 * @param node has the tables; a twin stands for both twins' changes
 * @param tables each with the notification's condition
 * @param rows whether the receiver gets the changes, or only their numbers
 * @param conditionOrigin the file and line of the condition, for error messages
 */
public record Notification(
        String name,
        String node,
        List<Article> tables,
        Receiver receiver,
        Trigger trigger,
        boolean rows,
        String conditionOrigin) {

    /** Who is told. */
    public sealed interface Receiver {
        String kind();
    }

    public record Outside(Outlet outlet) implements Receiver {
        @Override
        public String kind() {
            return outlet.kind();
        }
    }

    /** A broker service on a node. */
    public record Service(String name, String node, String contract, String messageType) implements Receiver {
        @Override
        public String kind() {
            return "service";
        }
    }

    /**
     * When to send: with neither, at once; with both, at whichever comes first.
     *
     * @param changes how many must have gathered; zero if that does not count
     * @param quiet how long there must have been none
     */
    public record Trigger(long changes, @Nullable Duration quiet) {
        public static final Trigger AT_ONCE = new Trigger(0, null);
    }

    public List<String> patterns() {
        return tables.stream().map(Article::table).toList();
    }

    /** In the engine's SQL; null for all rows. */
    public @Nullable String where() {
        return tables.get(0).where();
    }

    /** Differs whenever the node must capture something else for it. */
    public String terms() {
        return patterns() + (where() == null ? "" : " where " + where());
    }
}
