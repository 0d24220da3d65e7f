/** Throwaway PostgreSQL servers from bundled binaries, for the demo and for tests. */
@NullMarked
package dev.gemel.embedded;

import org.jspecify.annotations.NullMarked;
