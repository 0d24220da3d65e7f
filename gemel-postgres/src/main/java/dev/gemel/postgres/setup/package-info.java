/** Checks a PostgreSQL node, installs Gemel in it, fences it for a first copy, and takes Gemel out. */
@NullMarked
package dev.gemel.postgres.setup;

import org.jspecify.annotations.NullMarked;
