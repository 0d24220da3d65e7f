package dev.gemel.store.sqlite;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** The journal's database. It is used seldom, so each use connects anew, and a file that was lost just comes back. */
final class JournalFile {
    private static final Logger LOG = LoggerFactory.getLogger(JournalFile.class);
    private static final Duration LOCK_PATIENCE = Duration.ofSeconds(5);
    private static final String TABLES = """
            CREATE TABLE history (
                id INTEGER PRIMARY KEY, at INTEGER NOT NULL, agent TEXT NOT NULL, node TEXT NOT NULL, event TEXT NOT NULL,
                process TEXT NOT NULL, message TEXT NOT NULL);
            CREATE TABLE job (
                name TEXT PRIMARY KEY, started INTEGER NOT NULL, took INTEGER NOT NULL, ending TEXT NOT NULL, message TEXT NOT NULL);
            CREATE TABLE alert (
                id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, subject TEXT NOT NULL, node TEXT NOT NULL,
                summary TEXT NOT NULL, problem TEXT NOT NULL, remedy TEXT NOT NULL, fired INTEGER NOT NULL, cleared INTEGER,
                sent INTEGER NOT NULL);
            CREATE UNIQUE INDEX firing ON alert (kind, subject) WHERE cleared IS NULL;
            PRAGMA user_version = 1""";
    private static final int FORMAT = 1;

    private final Path path;

    interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    JournalFile(Path path) {
        this.path = path;
    }

    <T> List<T> query(String sql, Reader<T> reader, @Nullable Object... parameters) {
        if (!Files.exists(path)) {
            return List.of();
        }
        List<T> found = new ArrayList<>();
        try (Connection connection = connect()) {
            if (hasTables(connection)) {
                try (PreparedStatement statement = connection.prepareStatement(sql)) {
                    bind(statement, Arrays.asList(parameters));
                    try (ResultSet row = statement.executeQuery()) {
                        while (row.next()) {
                            found.add(reader.read(row));
                        }
                    }
                }
            }
            return found;
        } catch (SQLException e) {
            if (setAside(e)) {
                return List.of();
            }
            throw Faults.of(path, e);
        }
    }

    /** Returns how many rows the statement changed. */
    int update(String sql, @Nullable Object... parameters) {
        return updateEach(sql, List.of(Arrays.asList(parameters)));
    }

    /** Runs the statement once for each list of parameters, in one transaction. */
    int updateEach(String sql, List<? extends List<?>> rows) {
        try {
            try {
                return write(sql, rows);
            } catch (SQLException e) {
                if (!setAside(e)) {
                    throw e;
                }
                return write(sql, rows);
            }
        } catch (SQLException e) {
            throw Faults.of(path, e);
        }
    }

    private int write(String sql, List<? extends List<?>> rows) throws SQLException {
        create();
        try (Connection connection = connect();
                Statement script = connection.createStatement()) {
            if (!hasTables(connection)) {
                script.executeUpdate("PRAGMA auto_vacuum = FULL");
            }
            script.executeUpdate("BEGIN IMMEDIATE");
            if (!hasTables(connection)) {
                script.executeUpdate(TABLES);
            }
            int changed = 0;
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                for (List<?> row : rows) {
                    bind(statement, row);
                    changed += statement.executeUpdate();
                }
            }
            script.executeUpdate("COMMIT");
            return changed;
        }
    }

    /** Closing any descriptor drops the process's locks on the file, so no connection may begin meanwhile. */
    private void create() {
        synchronized (Neighbours.of(path)) {
            try {
                if (!Files.exists(path)) {
                    createFolder(requireNonNull(path.getParent()));
                    Files.createFile(
                            path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
                }
            } catch (FileAlreadyExistsException e) {
                LOG.debug("Another process created {} first", path, e);
            } catch (IOException e) {
                throw Faults.unusable(path, e);
            }
        }
    }

    static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
    }

    private Connection connect() throws SQLException {
        NativeLibrary.load();
        SQLiteConfig config = new SQLiteConfig();
        config.setGetGeneratedKeys(false);
        config.setBusyTimeout((int) LOCK_PATIENCE.toMillis());
        config.resetOpenMode(SQLiteOpenMode.CREATE);
        synchronized (Neighbours.of(path)) {
            return config.createConnection("jdbc:sqlite:" + path.toUri());
        }
    }

    private boolean hasTables(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("PRAGMA user_version")) {
            int format = row.next() ? row.getInt(1) : 0;
            if (format > FORMAT) {
                throw Faults.tooNew(path, format);
            }
            return format > 0;
        }
    }

    /** Alerts must go on firing, and nothing in the journal is worth waiting for a person. */
    private boolean setAside(SQLException error) {
        SQLiteErrorCode code = SQLiteErrorCode.getErrorCode(error.getErrorCode() & 0xff);
        if (code != SQLiteErrorCode.SQLITE_CORRUPT && code != SQLiteErrorCode.SQLITE_NOTADB) {
            return false;
        }
        try {
            Files.move(path, damaged(), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw Faults.unusable(path, e);
        }
        LOG.warn("The store's journal is damaged. It is now {}, and history and alerts start anew.", damaged());
        return true;
    }

    private Path damaged() {
        return Path.of(path + ".damaged");
    }

    void delete() {
        LogFile.delete(path);
        LogFile.delete(damaged());
    }

    private static void bind(PreparedStatement statement, List<?> parameters) throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            Object value = parameters.get(i);
            if (value instanceof Instant time) {
                statement.setLong(i + 1, time.toEpochMilli());
            } else {
                statement.setObject(i + 1, value instanceof Enum<?> constant ? constant.name() : value);
            }
        }
    }
}
