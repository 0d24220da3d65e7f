/** The {@code gemel} schema: its tables, and the triggers and functions that capture and arm. */
@NullMarked
package dev.gemel.postgres.install;

import org.jspecify.annotations.NullMarked;
