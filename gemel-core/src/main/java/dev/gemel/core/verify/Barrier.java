package dev.gemel.core.verify;

/** Separates what is on its way between the twins from what truly differs. */
public interface Barrier {
    /** Waits until all that either twin has committed so far is applied on the other; false if that did not happen. */
    boolean pass();
}
