package dev.gemel.core.store;

/**
 * The content of a segment, format 1: entries that each start with one of these tags. Numbers are base-128 varints.
 * A table is spelled out at its first use in a segment and given by its number afterwards, so that each segment can
 * be read alone. New tags may be added; none may change its meaning.
 */
final class SegmentFormat {
    static final int BEGIN = 1;
    static final int COMMIT = 2;
    static final int INSERT = 3;
    static final int UPDATE = 4;
    static final int UPDATE_WITH_BEFORE = 5;
    static final int DELETE = 6;
    static final int TRUNCATE = 7;
    static final int SCHEMA_CHANGE = 8;
    static final int LOAD = 9;
    static final int ECHO = 10;
    static final int TOKEN = 11;
    static final int SHARED_CONFLICT = 12;
    static final int PARCEL = 13;

    /** A value starts with one of these, or with its length plus {@link #VALUE}. */
    static final int NULL = 0;

    static final int UNCHANGED = 1;
    static final int VALUE = 2;

    private SegmentFormat() {}
}
