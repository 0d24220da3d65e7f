/** The broker's agents: they carry messages between nodes, and start the readers of queues. */
@NullMarked
package dev.gemel.broker;

import org.jspecify.annotations.NullMarked;
