/** Writes a subscriber: set-wise SQL, tombstones, the conflict log and the subscription's position. */
@NullMarked
package dev.gemel.postgres.apply;

import org.jspecify.annotations.NullMarked;
