package dev.gemel.store.sqlite;

import dev.gemel.core.error.GemelException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import org.sqlite.SQLiteJDBCLoader;

/**
 * Loads SQLite. The driver unpacks a megabyte for each process and deletes it only at a clean exit, so here it goes as
 * soon as it is loaded.
 */
final class NativeLibrary {
    private static final String FOLDER_PROPERTY = "org.sqlite.tmpdir";
    private static boolean loaded;

    private NativeLibrary() {}

    static synchronized void load() {
        if (loaded) {
            return;
        }
        String parent = System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir"));
        try {
            loadFrom(Files.createTempDirectory(Path.of(parent), "gemel-sqlite-").toFile());
            loaded = true;
        } catch (Exception e) {
            throw new GemelException(
                    GemelException.Kind.UNAVAILABLE,
                    "the store's SQLite library cannot be loaded from " + parent + ": " + e,
                    "Put -D" + FOLDER_PROPERTY
                            + "=FOLDER in JAVA_OPTS, naming a folder that has room and is not mounted noexec.",
                    e);
        } finally {
            System.setProperty(FOLDER_PROPERTY, parent);
        }
    }

    private static void loadFrom(File folder) throws Exception {
        System.setProperty(FOLDER_PROPERTY, folder.getPath());
        try {
            SQLiteJDBCLoader.initialize();
        } finally {
            Arrays.stream(Objects.requireNonNullElse(folder.listFiles(), new File[0]))
                    .forEach(File::delete);
            folder.delete();
        }
    }
}
