package dev.gemel.postgres.schema;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a replay needs, as it is kept in the store.
 *
 * @param shown the statement for people, with no secret in it
 * @param version the source's major version
 * @param relayed whether the source was itself following another node
 * @param problem why it cannot be replayed at all
 * @param fingerprint equal for statements that do the same to the same objects
 * @param replaces the object whose whole definition or comment it sets, so that the later of two such stands
 * @param objects the kinds and identities of what it created, altered or dropped
 * @param work null if there is a problem
 */
record Recipe(
        String shown,
        String tag,
        int version,
        boolean relayed,
        @Nullable String problem,
        String fingerprint,
        @Nullable String replaces,
        List<String> objects,
        List<TableName> rewritten,
        @Nullable Work work) {
    /** The tag for any change to a user's event trigger, which is its one object. */
    static final String EVENT_TRIGGER = "CREATE EVENT TRIGGER";

    /**
     * What to run.
     *
     * @param roles those that must exist for it
     * @param secret whether the statements may hold a password
     * @param unlessExists the table that makes it needless by being there
     * @param stamped tables whose older rows got a value that depends on when it ran
     * @param build the index to build without blocking writers, in place of the statements if that is safe
     * @param drop the index to drop without blocking readers, in place of the statements
     * @param checks constraints to add afterwards if they are missing
     */
    record Work(
            String role,
            List<String> roles,
            Map<String, String> settings,
            List<String> statements,
            boolean secret,
            @Nullable TableName unlessExists,
            List<TableName> stamped,
            DdlEvent.@Nullable Index build,
            @Nullable String drop,
            List<DdlEvent.Check> checks,
            DdlEvent.@Nullable Powers powers,
            @Nullable Estate estate) {
        boolean standalone() {
            return build != null || drop != null;
        }
    }

    /** The roles whose objects DROP OWNED drops, and the owner of each object that it left on the source. */
    record Estate(List<String> roles, Map<String, String> survivors) {}

    static Recipe of(Change.SchemaChange change) {
        return Json.read(change.recipe(), Recipe.class);
    }
}
