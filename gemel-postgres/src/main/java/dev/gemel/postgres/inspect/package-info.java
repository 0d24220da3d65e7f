/** Reads a node's schema and digests of its rows for comparison, and keeps its recheck queue. */
@NullMarked
package dev.gemel.postgres.inspect;

import org.jspecify.annotations.NullMarked;
