/** The distributor's jobs, their schedules, and the alerts that they raise. */
@NullMarked
package dev.gemel.core.jobs;

import org.jspecify.annotations.NullMarked;
