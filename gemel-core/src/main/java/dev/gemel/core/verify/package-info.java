/** Compares two nodes' schemas and rows, on demand and after each conflict, and has differences repaired. */
@NullMarked
package dev.gemel.core.verify;

import org.jspecify.annotations.NullMarked;
