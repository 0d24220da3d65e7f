/** What the configuration asks for: which nodes there are and how they replicate. */
@NullMarked
package dev.gemel.core.topology;

import org.jspecify.annotations.NullMarked;
