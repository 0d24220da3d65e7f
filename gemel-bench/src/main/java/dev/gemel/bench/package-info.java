/** The benchmark: Gemel as shipped against PostgreSQL's own logical replication, on the same servers. */
@NullMarked
package dev.gemel.bench;

import org.jspecify.annotations.NullMarked;
