/** Follows the changes in the store as users made them, for whoever shows or forwards them. */
@NullMarked
package dev.gemel.core.tail;

import org.jspecify.annotations.NullMarked;
