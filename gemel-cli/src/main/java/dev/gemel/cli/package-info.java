/** The commands, and the wiring of engines, store and monitor. */
@NullMarked
package dev.gemel.cli;

import org.jspecify.annotations.NullMarked;
