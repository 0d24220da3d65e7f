/** The HTTP server that shows whether replication is healthy. */
@NullMarked
package dev.gemel.monitor;

import org.jspecify.annotations.NullMarked;
