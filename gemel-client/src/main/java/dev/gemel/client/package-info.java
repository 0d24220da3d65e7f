/** The broker for Java applications, on their own JDBC connections. */
@NullMarked
package dev.gemel.client;

import org.jspecify.annotations.NullMarked;
