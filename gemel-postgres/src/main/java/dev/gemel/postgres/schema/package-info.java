/** Turns the event triggers' reports into statements, and replays those on another node. */
@NullMarked
package dev.gemel.postgres.schema;

import org.jspecify.annotations.NullMarked;
