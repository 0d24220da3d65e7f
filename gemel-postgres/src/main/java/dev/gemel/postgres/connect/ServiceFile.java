package dev.gemel.postgres.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gemel.core.error.GemelException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** libpq's connection service files. */
final class ServiceFile {
    private ServiceFile() {}

    /** A service's keywords, from the user's file or else the system's. */
    static Map<String, String> find(String node, String service, Path home, Map<String, String> environment) {
        List<Path> files = new ArrayList<>();
        files.add(Path.of(environment.getOrDefault(
                "PGSERVICEFILE", home.resolve(".pg_service.conf").toString())));
        String system = environment.get("PGSYSCONFDIR");
        for (String folder :
                system == null ? List.of("/etc/postgresql-common", "/etc/sysconfig/pgsql", "/etc") : List.of(system)) {
            files.add(Path.of(folder, "pg_service.conf"));
        }
        return files.stream()
                .filter(Files::exists)
                .flatMap(file -> read(node, service, file).stream())
                .findFirst()
                .orElseThrow(() -> new GemelException(
                        GemelException.Kind.USAGE,
                        "node " + node + ": the service " + service + " is not defined in " + files.get(0)
                                + " or the system's pg_service.conf",
                        "Add the section [" + service + "], or set PGSERVICEFILE to the file that has it."));
    }

    private static Optional<Map<String, String>> read(String node, String service, Path file) {
        List<String> lines;
        try {
            lines = new String(Files.readAllBytes(file), UTF_8)
                    .replace("\uFEFF", "")
                    .lines()
                    .map(String::strip)
                    .toList();
        } catch (IOException e) {
            throw new GemelException(
                    GemelException.Kind.USAGE,
                    "node " + node + ": the service file " + file + " cannot be read",
                    "Let Gemel's user read it.",
                    e);
        }
        int section = lines.indexOf("[" + service + "]");
        if (section < 0) {
            return Optional.empty();
        }
        Map<String, String> found = new HashMap<>();
        for (int i = section + 1; i < lines.size() && !lines.get(i).startsWith("["); i++) {
            String line = lines.get(i);
            if (line.isEmpty() || line.startsWith("#")) {
                continue;
            }
            String[] pair = line.split("=", 2);
            if (pair.length != 2 || !Keywords.isKnown(pair[0]) || pair[0].equals("service")) {
                throw new GemelException(
                        GemelException.Kind.USAGE,
                        "node " + node + ": " + file + ":" + (i + 1) + " is not a connection parameter",
                        "Write keyword=value, with one of libpq's keywords and no space around the sign.");
            }
            found.putIfAbsent(pair[0], pair[1]);
        }
        return Optional.of(found);
    }
}
