package dev.gemel.core.change;

/**
 * The circumstances of a source transaction, which the conflict rule judges it by.
 *
 * @param seen how much of the target's writes the source had applied by then
 * @param backdated whether it is stamped before transactions that precede it. The source may then have taken it for
 *     delivered too early, and overwritten it without seeing a conflict.
 */
public record Stamp(Position position, CommitTime time, Mark seen, boolean backdated) {}
