package dev.gemel.postgres.connect;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.error.GemelException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Restates a node's parameters as variables, which unlike arguments are hidden from other users of the machine. */
final class LibpqEnvironment {
    private final Parameters parameters;
    private @Nullable Path serviceFile;

    LibpqEnvironment(Parameters parameters) {
        this.parameters = parameters;
    }

    Map<String, String> of(List<Endpoint> endpoints, String options) {
        Map<String, String> environment = new HashMap<>(parameters.environment());
        environment.keySet().removeIf(name -> name.matches("PG[A-Z].*"));
        Keywords.VARIABLES.forEach((keyword, variable) -> environment.put(variable, parameters.get(keyword)));
        environment.put("PGHOST", endpoints.stream().map(Endpoint::host).collect(joining(",")));
        environment.put("PGHOSTADDR", endpoints.stream().map(Endpoint::address).collect(joining(",")));
        environment.put(
                "PGPORT",
                endpoints.stream()
                        .map(endpoint -> String.valueOf(endpoint.port()))
                        .collect(joining(",")));
        environment.put("PGPASSFILE", parameters.file("passfile", ".pgpass").toString());
        environment.put("PGCONNECT_TIMEOUT", String.valueOf(parameters.connectTimeoutSeconds()));
        environment.put("PGOPTIONS", options);
        environment.put("PGCLIENTENCODING", "UTF8");
        environment.put("PGAPPNAME", "gemel");
        if (endpoints.size() == 1) {
            parameters.password(endpoints.get(0)).ifPresent(password -> environment.put("PGPASSWORD", password));
        }
        if (!parameters.get("sslpassword").isEmpty()) {
            environment.put("PGSERVICEFILE", serviceFile().toString());
            environment.put("PGSERVICE", "gemel");
        }
        environment.values().removeIf(String::isEmpty);
        return environment;
    }

    /** libpq has no variable for the key's password. Only this user can read a temporary file. */
    private synchronized Path serviceFile() {
        try {
            if (serviceFile == null || !Files.exists(serviceFile)) {
                serviceFile = Files.createTempFile("gemel-service-", ".conf");
                serviceFile.toFile().deleteOnExit();
                Files.writeString(serviceFile, "[gemel]\nsslpassword=" + parameters.get("sslpassword") + "\n");
            }
            return serviceFile;
        } catch (IOException e) {
            throw new GemelException(
                    GemelException.Kind.UNAVAILABLE,
                    "node " + parameters.node() + ": the file that hands sslpassword to pg_dump cannot be written: "
                            + e,
                    "Make room in " + System.getProperty("java.io.tmpdir") + ".",
                    e);
        }
    }
}
