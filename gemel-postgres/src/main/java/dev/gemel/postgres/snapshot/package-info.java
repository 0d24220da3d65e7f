/** Copies a database's schema and rows, as one exported snapshot shows them, into another. */
@NullMarked
package dev.gemel.postgres.snapshot;

import org.jspecify.annotations.NullMarked;
