package dev.gemel.core.change;

/** One change in a node's log: its transaction, and its number in that, from 1. */
public record Place(Position position, long ordinal) {
    /** Behind every change of a transaction. */
    public static Place endOf(Position position) {
        return new Place(position, Long.MAX_VALUE);
    }

    /** The highest position whose changes are all at or before this place. */
    public Position passed() {
        return ordinal == Long.MAX_VALUE ? position : new Position(position.value() - 1);
    }
}
