package dev.gemel.postgres.articles;

import dev.gemel.core.change.TableName;
import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.connect.PostgresException;

/** Words a row filter's failure. A problem is kept on the subscriber, so it must not quote a row of the publisher. */
public final class FilterFailure {
    private FilterFailure() {}

    public static GemelException of(TableName table, PostgresException error) {
        if (error.isTransient()) {
            return error;
        }
        boolean aboutNames = error.sqlState().startsWith("42");
        return new GemelException(
                GemelException.Kind.REFUSED,
                "node " + error.node() + ": the filter of " + table + " failed"
                        + (aboutNames
                                ? ": " + error.reason()
                                : " on a row, with SQLSTATE " + error.sqlState() + "; the server's log has the error"),
                "Correct the article's `where` and restart Gemel, or mend the cause and reinitialize the article with `gemel reinit`.",
                error);
    }
}
