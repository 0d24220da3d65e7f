package dev.gemel.postgres.schema;

import dev.gemel.core.change.CommitTime;
import java.util.List;

/** A DDL statement that a user of this node committed, under its key in {@code gemel.ddl}. */
record LocalStatement(
        long place, String transaction, CommitTime time, Recipe recipe, List<DdlEvent.TableChange> tables) {
    String key() {
        return key(place, transaction);
    }

    static String key(long place, String transaction) {
        return place + "/" + transaction;
    }
}
