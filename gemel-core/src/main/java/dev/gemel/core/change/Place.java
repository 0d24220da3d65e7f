package dev.gemel.core.change;

/** One change in a node's log: its transaction, and its number in that, from 1. */
public record Place(Position position, long ordinal) {}
