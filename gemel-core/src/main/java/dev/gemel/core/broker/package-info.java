/** What an engine offers to the broker's agents. */
@NullMarked
package dev.gemel.core.broker;

import org.jspecify.annotations.NullMarked;
