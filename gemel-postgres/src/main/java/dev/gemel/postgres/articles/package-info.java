/** Keeps a subscriber's tables, and what they need, like the published part of the publisher's descriptions. */
@NullMarked
package dev.gemel.postgres.articles;

import org.jspecify.annotations.NullMarked;
