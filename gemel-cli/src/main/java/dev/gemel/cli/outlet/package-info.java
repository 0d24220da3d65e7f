/** Webhooks and commands that the configuration file names. */
@NullMarked
package dev.gemel.cli.outlet;

import org.jspecify.annotations.NullMarked;
