/** The long-running workers, and what restarts, blocks and stops them. */
@NullMarked
package dev.gemel.core.agent;

import org.jspecify.annotations.NullMarked;
