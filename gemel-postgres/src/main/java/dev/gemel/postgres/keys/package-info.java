/** Watches a twin's armed sequences and moves them forward. */
@NullMarked
package dev.gemel.postgres.keys;

import org.jspecify.annotations.NullMarked;
