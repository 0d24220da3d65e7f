/** The store as a folder with one SQLite file for each node. */
@NullMarked
package dev.gemel.store.sqlite;

import org.jspecify.annotations.NullMarked;
