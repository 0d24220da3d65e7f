/** The conflict rule, and what it makes of changes that meet local writes. */
@NullMarked
package dev.gemel.core.twin;

import org.jspecify.annotations.NullMarked;
