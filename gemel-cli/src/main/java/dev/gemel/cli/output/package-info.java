/** What people and scripts read: safe terminal text, JSON, logs and progress. */
@NullMarked
package dev.gemel.cli.output;

import org.jspecify.annotations.NullMarked;
