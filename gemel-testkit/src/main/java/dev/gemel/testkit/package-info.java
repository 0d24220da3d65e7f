/** Real servers for tests, and the contract suites that each engine and store inherits. */
@NullMarked
package dev.gemel.testkit;

import org.jspecify.annotations.NullMarked;
