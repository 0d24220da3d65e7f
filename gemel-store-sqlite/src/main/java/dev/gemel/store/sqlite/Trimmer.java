package dev.gemel.store.sqlite;

import dev.gemel.core.change.Position;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.OptionalLong;

/** Deletes delivered segments and gives space back, in short turns so that the writer is never held up for long. */
final class Trimmer {
    private static final Duration TURN_PATIENCE = Duration.ofMillis(100);
    private static final long STEP_BYTES = 8 << 20;
    private static final int STEP_SEGMENTS = 2048;
    private static final int STEP_PAGES = 2048;

    /** Free pages up to this many, or up to as many as are in use, are kept for the next segments. */
    private static final long KEPT_FREE_PAGES = 256;

    private final LogFile file;
    private final Position position;
    private final Instant storedBy;

    Trimmer(LogFile file, Position position, Instant storedBy) {
        this.position = position;
        this.storedBy = storedBy;
        this.file = file;
    }

    void trim() throws SQLException {
        OptionalLong end = nextStep();
        while (end.isPresent() && inTurn("DELETE FROM segment WHERE number <= " + end.getAsLong())) {
            OptionalLong next = nextStep();
            end = next.equals(end) ? OptionalLong.empty() : next;
        }
        long free = file.number("PRAGMA freelist_count");
        if (free > KEPT_FREE_PAGES && free > file.number("PRAGMA page_count") - free) {
            while (free > 0 && inTurn("PRAGMA incremental_vacuum(" + STEP_PAGES + ")")) {
                free -= STEP_PAGES;
            }
            // The file itself shrinks only at a checkpoint.
            file.checkpoint();
        }
    }

    /** The last of the segments to delete next. */
    private OptionalLong nextStep() throws SQLException {
        OptionalLong end = OptionalLong.empty();
        try (ResultSet row = file.statement(
                        "SELECT number, last, length(content), stored FROM segment ORDER BY number LIMIT "
                                + STEP_SEGMENTS)
                .executeQuery()) {
            for (long bytes = 0;
                    bytes < STEP_BYTES
                            && row.next()
                            && row.getLong(2) <= position.value()
                            && !Instant.ofEpochMilli(row.getLong(4)).isAfter(storedBy);
                    bytes += row.getLong(3)) {
                end = OptionalLong.of(row.getLong(1));
            }
        }
        return end;
    }

    private boolean inTurn(String statement) throws SQLException {
        if (Thread.currentThread().isInterrupted() || !file.neighbours().takeTurn(TURN_PATIENCE)) {
            return false;
        }
        try {
            file.executeIfFree(statement);
            return true;
        } finally {
            file.neighbours().endTurn();
        }
    }
}
