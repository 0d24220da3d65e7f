/** What commands ask of the nodes and the store, with no running process: status, waiting, orders and conflicts. */
@NullMarked
package dev.gemel.core.control;

import org.jspecify.annotations.NullMarked;
