/** The way to a receiver outside the databases. */
@NullMarked
package dev.gemel.core.outlet;

import org.jspecify.annotations.NullMarked;
