package dev.gemel.cli;

import dev.gemel.core.error.GemelException;
import dev.gemel.core.setup.Findings;

/** The exit codes. Scripts depend on them. */
final class Exit {
    static final int FINE = 0;
    static final int NOT_HEALTHY = 1;
    static final int USAGE = 2;
    static final int UNUSABLE = 3;

    private Exit() {}

    static int refusing(Findings findings) {
        return findings.misconfigured() ? USAGE : UNUSABLE;
    }

    static int of(GemelException failure) {
        return switch (failure.kind()) {
            case USAGE -> USAGE;
            case UNAVAILABLE, REFUSED -> UNUSABLE;
            case BUSY, DUPLICATE, BAD_ROW, GAP -> NOT_HEALTHY;
        };
    }
}
