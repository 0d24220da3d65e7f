package dev.gemel.core.topology;

/** One node's changes delivered to another. */
public record Subscription(String name, String publisher, String subscriber) {}
