package dev.gemel.core.broker;

import dev.gemel.core.change.Row;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one node has sent to another, and keeps until it has a receipt. Receipts and claims are the engine's own text. */
public interface Outbox extends Line {
    /** The messages of one call, which belong to one side of one dialog. */
    record Parcel(String dialog, Row content) {}

    boolean isSecure();

    /** A claim for each dialog with parcels that travel in a subscription. */
    List<String> riding();

    /**
     * The oldest parcels, a bounded amount; none while all may still arrive by a subscription.
     *
     * @param secure if false, the bodies of encrypted dialogs stay in the node
     */
    List<Parcel> due(boolean secure);

    /** Forgets what has arrived and notes why the rest has not. Returns whether any parcel has left. */
    boolean settle(List<String> receipts);

    /** Holds back one dialog for a while. */
    void hinder(String dialog, String reason);

    /** Notes why all parcels wait; null if they do not. */
    void explain(@Nullable String reason);

    /** Dialogs from the other node that are over here. */
    List<String> finished();

    void forget(List<String> finished);

    /** Returns when there may be parcels, or after a while. */
    void await(Duration patience);
}
