package dev.gemel.core.engine;

import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Position;
import java.util.UUID;

/**
 * How far a subscriber is.
 *
 * @param publisher the history that the position belongs to
 * @param delivered the publisher's writes that are applied here
 * @param seen this node's writes that the publisher had applied at the position
 */
public record Progress(UUID publisher, Position position, Mark delivered, Mark seen) {}
