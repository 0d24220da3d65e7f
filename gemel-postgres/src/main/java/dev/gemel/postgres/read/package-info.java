/** The log reader's side of a node: its slot, the replication protocol and pgoutput. */
@NullMarked
package dev.gemel.postgres.read;

import org.jspecify.annotations.NullMarked;
