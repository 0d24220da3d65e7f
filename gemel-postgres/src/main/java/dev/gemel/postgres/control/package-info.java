/** Gemel's state in a PostgreSQL node, as commands read and change it. */
@NullMarked
package dev.gemel.postgres.control;

import org.jspecify.annotations.NullMarked;
