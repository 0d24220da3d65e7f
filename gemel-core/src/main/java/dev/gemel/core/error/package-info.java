/** The one exception type, and the kinds of failure that decide between retrying, blocking and exiting. */
@NullMarked
package dev.gemel.core.error;

import org.jspecify.annotations.NullMarked;
