package dev.gemel.postgres.articles;

import dev.gemel.core.change.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a schema change carries for subscribers of articles; see described.sql. It is not filtered yet.
 *
 * @param touched the ids of what the statement may have changed
 * @param items those, and what they need
 * @param created the tables that it created empty
 */
record Described(
        List<String> touched,
        List<Item> items,
        List<String> created,
        List<String> dropped,
        List<TableName> droppedIndexes,
        Map<String, String> settings) {

    /** The part of a recipe that matters here. */
    record Recipe(String tag, @Nullable Described described) {}

    static Map<String, Item> byId(List<Item> items) {
        Map<String, Item> byId = new LinkedHashMap<>();
        items.forEach(item -> byId.put(item.id(), item));
        return byId;
    }
}
