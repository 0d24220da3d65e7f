package dev.gemel.core.store;

import dev.gemel.core.change.Position;

/**
 * A run of encoded changes. A transaction may span many segments.
 *
 * @param number one more than its predecessor's
 * @param last the position of the last transaction that it holds any part of
 */
@SuppressWarnings("ArrayRecordComponent") // segments are large, and are neither compared nor changed
public record Segment(long number, Position last, byte[] content) {}
