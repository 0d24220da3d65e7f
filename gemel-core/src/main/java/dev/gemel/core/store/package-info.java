/** The distribution database: its interface, and the format of the changes that wait in it. */
@NullMarked
package dev.gemel.core.store;

import org.jspecify.annotations.NullMarked;
