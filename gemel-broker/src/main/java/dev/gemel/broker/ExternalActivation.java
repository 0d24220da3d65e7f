package dev.gemel.broker;

import dev.gemel.core.outlet.Outlet;

/**
 * A webhook or a command that the configuration file names for a queue.
 *
 * @param notice the JSON document that it is given
 */
public record ExternalActivation(String node, String queue, Outlet outlet, String notice) {}
