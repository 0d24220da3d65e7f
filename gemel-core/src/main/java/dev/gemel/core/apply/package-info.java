/** Turns a stream of changes into whole target transactions, written set-wise under the conflict rule. */
@NullMarked
package dev.gemel.core.apply;

import org.jspecify.annotations.NullMarked;
