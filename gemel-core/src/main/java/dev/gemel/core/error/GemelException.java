package dev.gemel.core.error;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure that names its object and cause in the message, and says what to do next. Neither holds a secret. */
public class GemelException extends RuntimeException {
    /** What a failure means for the work that met it. */
    public enum Kind {
        /** The command line or the configuration is wrong. */
        USAGE,
        /** A node or the store cannot be used now: agents retry with back-off. */
        UNAVAILABLE,
        /** Someone else holds a lock, or changed what the work relied on: yield and retry. */
        BUSY,
        /** Two rows claim one unique value. */
        DUPLICATE,
        /** The node refuses a value or a row. */
        BAD_ROW,
        /** Changes are lost or a node's history changed: only reinitializing helps. */
        GAP,
        /** Anything else that trying again will not mend: agents block. */
        REFUSED
    }

    private final Kind kind;
    private final String remedy;

    public GemelException(Kind kind, String message, String remedy) {
        this(kind, message, remedy, null);
    }

    public GemelException(Kind kind, String message, String remedy, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
        this.remedy = remedy;
    }

    public Kind kind() {
        return kind;
    }

    public String remedy() {
        return remedy;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    public boolean isTransient() {
        return kind == Kind.UNAVAILABLE || kind == Kind.BUSY;
    }

    public Problem problem() {
        return new Problem(getMessage(), remedy);
    }
}
