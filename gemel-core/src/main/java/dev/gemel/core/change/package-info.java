/** What travels from a node to its subscribers: transactions, rows, schema changes and positions. */
@NullMarked
package dev.gemel.core.change;

import org.jspecify.annotations.NullMarked;
