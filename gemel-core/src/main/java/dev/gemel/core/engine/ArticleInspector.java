package dev.gemel.core.engine;

import dev.gemel.core.change.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An inspector that can see a table as an article publishes it. */
public interface ArticleInspector extends Inspector {
    /** For each partition, the tables that it is a part of, the nearest first. */
    Map<TableName, List<TableName>> ancestors();

    /** The types of a table's columns, in words that are equal on two nodes if the types are. */
    Map<String, String> columnTypes(TableName table);

    /** From now on the table seems to hold only the rows that meet the condition; with null, all. */
    void restrict(TableName table, @Nullable String where);
}
