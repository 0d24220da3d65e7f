package dev.gemel.core.error;

/** Something that needs a person: the object and the cause, and what to do. */
public record Problem(String message, String remedy) {}
