/** Connection strings, connections, and the sorting of the server's errors. */
@NullMarked
package dev.gemel.postgres.connect;

import org.jspecify.annotations.NullMarked;
