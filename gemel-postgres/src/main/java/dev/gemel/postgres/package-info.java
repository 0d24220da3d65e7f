/** The PostgreSQL engine, versions 14 to 18. */
@NullMarked
package dev.gemel.postgres;

import org.jspecify.annotations.NullMarked;
