/** What the core asks of a database engine. Every failure is a {@code GemelException}. */
@NullMarked
package dev.gemel.core.engine;

import org.jspecify.annotations.NullMarked;
