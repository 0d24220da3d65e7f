package dev.gemel.core.change;

/** A table's name as its node spells it, with no quoting. */
public record TableName(String schema, String name) {
    @Override
    public String toString() {
        return schema + "." + name;
    }
}
