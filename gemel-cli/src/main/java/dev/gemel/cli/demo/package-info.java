/** The sample application of {@code gemel demo}. */
@NullMarked
package dev.gemel.cli.demo;

import org.jspecify.annotations.NullMarked;
