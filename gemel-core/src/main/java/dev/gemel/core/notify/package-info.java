/** Sends the changes of chosen tables to a webhook, a command or a broker service. */
@NullMarked
package dev.gemel.core.notify;

import org.jspecify.annotations.NullMarked;
