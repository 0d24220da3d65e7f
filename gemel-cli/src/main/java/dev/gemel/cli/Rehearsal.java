package dev.gemel.cli;

import dev.gemel.monitor.Monitor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Loads the classes that commands need, so that the launcher can have the JVM archive them. It reaches no database:
 * its nodes are sockets that do not exist, in the scratch folder that it is given.
 */
final class Rehearsal {
    private static final Pattern NEEDED = Pattern.compile("(dev/gemel|org/postgresql|org/sqlite)/[\\w/$]+\\.class");

    private Rehearsal() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        Files.writeString(folder.resolve("gemel.yaml"), """
                nodes:
                  a: postgresql:///a
                  b: postgresql:///b
                twins:
                  nodes: [a, b]
                """);
        for (List<String> command :
                List.of(List.of("--help"), List.of("check"), List.of("status"), List.of("status", "--json"))) {
            Main.run(command, Map.of("PGHOST", folder.toString()), folder, System.out, System.err);
        }
        Monitor.rehearse();
        try (ZipFile jar = new ZipFile(System.getProperty("java.class.path"))) {
            jar.stream()
                    .map(ZipEntry::getName)
                    .filter(NEEDED.asMatchPredicate())
                    .forEach(Rehearsal::load);
        }
        System.exit(0);
    }

    private static void load(String entry) {
        try {
            Class.forName(entry.replace(".class", "").replace('/', '.'), false, Rehearsal.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            System.err.println(entry + " needs an optional library: " + e);
        }
    }
}
