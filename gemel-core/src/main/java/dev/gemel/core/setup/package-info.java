/** Makes two databases twins, overwrites one from the other, and parts them again. */
@NullMarked
package dev.gemel.core.setup;

import org.jspecify.annotations.NullMarked;
