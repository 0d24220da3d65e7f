package dev.gemel.core.engine;

/** Whose version stands if a recheck finds that the twins differ. */
public enum Trust {
    /** The node that queued the recheck: it decided a conflict, so it holds the winning version. */
    THIS_NODE(1),
    NEITHER(0),
    THE_TWIN(-1);

    private final int score;

    Trust(int score) {
        this.score = score;
    }

    public int score() {
        return score;
    }
}
