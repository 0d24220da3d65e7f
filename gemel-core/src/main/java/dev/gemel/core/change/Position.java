package dev.gemel.core.change;

/** A place in a node's commit order. Values are sparse: only their order has a meaning. */
public record Position(long value) implements Comparable<Position> {
    public static final Position NONE = new Position(0);

    public boolean isAfter(Position other) {
        return value > other.value;
    }

    public Position min(Position other) {
        return isAfter(other) ? other : this;
    }

    @Override
    public int compareTo(Position other) {
        return Long.compare(value, other.value);
    }

    @Override
    public String toString() {
        return String.format("%X/%X", value >>> 32, value & 0xFFFFFFFFL);
    }
}
