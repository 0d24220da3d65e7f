package dev.gemel.postgres.schema;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gemel.core.change.Table;
import dev.gemel.core.change.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the end trigger reports of one statement; see capture.sql.
 *
 * @param local whether it stays local, and is reported only so that the statements around it are counted right
 * @param relayed whether Gemel ran it, following another node
 * @param failure why the trigger could not do its work
 * @param source null if the definition stands in for the text
 * @param objects the kinds and identities of what it created, altered or dropped
 * @param temporary the names of temporary relations that it may refer to
 * @param definition statements from the catalog that create its table
 * @param stray whether the table escaped capture when it was created
 * @param mayBeMissing whether it drops something that may never have reached other nodes
 * @param checks the check constraints of a partition that it detached concurrently
 * @param helpers temporary functions that it may call
 * @param survivors after DROP OWNED, the objects that are left, and their owners
 * @param described what subscribers of articles go by, which is passed on as it is
 */
record DdlEvent(
        String tag,
        int version,
        @Nullable String role,
        @Nullable String sessionUser,
        Map<String, String> settings,
        boolean local,
        boolean relayed,
        @Nullable String failure,
        @Nullable Source source,
        List<String> objects,
        List<String> temporary,
        List<TableChange> tables,
        List<String> definition,
        boolean stray,
        boolean mayBeMissing,
        List<StoredDefault> stored,
        @Nullable Index index,
        @Nullable Bound bound,
        List<Check> checks,
        List<Helper> helpers,
        @Nullable Powers powers,
        Map<String, String> survivors,
        @Nullable JsonNode described) {

    /**
     * Where the statement is.
     *
     * @param kind {@code query} for the client's string, {@code stack} for a call stack, or {@code function}
     * @param text null if the last event of this kind in the transaction had it, under the same id
     * @param nth its place from 1, among the query's counted statements or among all of the function's
     * @param bodies those of all SQL functions with the running one's name
     */
    record Source(
            String kind, @Nullable String id, @Nullable String text, int nth, List<String> bodies) {}

    /**
     * What became of a replicated table.
     *
     * @param before null if it did not exist or did not replicate
     * @param after null if it is dropped or replicates no more
     */
    record TableChange(
            long relid,
            @Nullable Shape before,
            @Nullable Shape after,
            boolean rewritten,
            @Nullable Reload reload) {
        Optional<Table> reloaded() {
            if (reload == null || after == null) {
                return Optional.empty();
            }
            List<String> columns = reload.columns();
            return Optional.of(new Table(
                    after.tableName(),
                    columns,
                    reload.key().stream().map(columns::indexOf).toList()));
        }

        TableName earliestName() {
            return requireNonNull(before == null ? after : before).tableName();
        }
    }

    /** A table's name, and its columns by number: null where one was dropped. */
    record Shape(String schema, String name, List<@Nullable String> columns) {
        TableName tableName() {
            return new TableName(schema, name);
        }
    }

    record Reload(List<String> columns, List<String> key) {}

    /** The value that a new column has in the older rows, and whether its default is just that constant. */
    record StoredDefault(String column, String value, boolean constant) {}

    /** An index. Names are qualified and quoted but for its own; it is plain if it involves no user's code. */
    record Index(String name, String ownName, String table, String definition, String tablespace, boolean plain) {}

    /** The FOR VALUES clause, with its expressions evaluated, of a partition that it may have made or attached. */
    record Bound(String partition, String clause) {}

    /** What the role may do on the source: all, make schemas, or act as other roles. */
    record Powers(boolean superuser, boolean creates, List<String> memberOf) {}

    record Check(String table, String name, String definition) {}

    record Helper(String signature, String definition) {}

    boolean conformingStrings() {
        return !"off".equals(settings.get("standard_conforming_strings"));
    }
}
