package dev.gemel.cli.config;

import java.util.Arrays;

/** Every key of the file. A key that this version cannot act on is listed too, so that its refusal is clear. */
public enum Key {
    NODES("nodes", true),
    TWINS("twins", true),
    TWIN_NODES("twins.nodes", true),
    EXCLUDE("twins.exclude", true),
    HOME("twins.home", false),
    CONFLICTS("twins.conflicts", true),
    WINNER("twins.conflicts.winner", true),
    SUM("twins.conflicts.sum", true),
    PUBLICATIONS("publications", true),
    SUBSCRIPTIONS("subscriptions", true),
    DISTRIBUTOR("distributor", true),
    STORE("distributor.store", true),
    RETENTION("distributor.retention", false),
    MONITOR("monitor", true),
    LISTEN("monitor.listen", true);

    private final String path;
    private final boolean supported;

    Key(String path, boolean supported) {
        this.path = path;
        this.supported = supported;
    }

    public String path() {
        return path;
    }

    boolean supported() {
        return supported;
    }

    String parent() {
        return path.substring(0, Math.max(0, path.lastIndexOf('.')));
    }

    String leaf() {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    public boolean isSection() {
        return Arrays.stream(values()).anyMatch(key -> key.parent().equals(path));
    }
}
