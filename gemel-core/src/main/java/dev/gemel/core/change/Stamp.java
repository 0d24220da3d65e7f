package dev.gemel.core.change;

/**
 * The circumstances of a source transaction, which the conflict rule judges it by.
 *
 * @param seen how much of the target's writes the source had applied by then
 */
public record Stamp(Position position, CommitTime time, Mark seen) {}
