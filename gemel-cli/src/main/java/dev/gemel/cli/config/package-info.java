/** Reads gemel.yaml; each error names its file and line. */
@NullMarked
package dev.gemel.cli.config;

import org.jspecify.annotations.NullMarked;
