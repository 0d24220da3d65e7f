/** Keeps the keys that the twins generate apart, and roughly in time order. */
@NullMarked
package dev.gemel.core.keys;

import org.jspecify.annotations.NullMarked;
