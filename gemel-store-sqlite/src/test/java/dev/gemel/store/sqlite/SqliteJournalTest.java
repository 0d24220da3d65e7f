package dev.gemel.store.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.store.History.Event;
import dev.gemel.core.store.Journal;
import dev.gemel.testkit.JournalContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteJournalTest extends JournalContract {
    @TempDir
    Path parent;

    @Override
    protected Journal journal() {
        return new SqliteStore(parent.resolve("store")).journal();
    }

    @Test
    void readingCreatesNothing() {
        assertThat(journal().history().newest(null, 1)).isEmpty();
        journal().discard();

        assertThat(parent).isEmptyDirectory();
    }

    @Test
    void aDamagedFileIsSetAsideAndStopsNothing() throws IOException {
        Path file = Files.createDirectory(parent.resolve("store")).resolve("journal.db");
        Files.writeString(file, "not a database ".repeat(100));

        assertThat(new SqliteStore(file.getParent()).obstacles()).isEmpty();
        journal().history().record(List.of(entry(1, "x", Event.START, "p")));

        assertThat(journal().history().unended()).hasSize(1);
        assertThat(file.resolveSibling("journal.db.damaged")).exists();
        assertThat(java.nio.file.attribute.PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }
}
