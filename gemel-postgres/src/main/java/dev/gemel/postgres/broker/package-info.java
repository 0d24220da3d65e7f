/** Gemel's own side of the broker in a node. The rules themselves are in {@code install/broker}. */
@NullMarked
package dev.gemel.postgres.broker;

import org.jspecify.annotations.NullMarked;
