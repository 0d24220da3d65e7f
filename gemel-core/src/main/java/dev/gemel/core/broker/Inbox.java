package dev.gemel.core.broker;

import dev.gemel.core.change.Row;
import java.util.List;
import java.util.Optional;

/** Where one node takes in the parcels of another. A parcel that it has already changes nothing. */
public interface Inbox extends Line {
    /** Checks bodies against an XML schema, which a database cannot do. */
    interface Validator {
        /** The first body that is invalid, counted from 1; 0 if the schema itself is unusable. */
        record Fault(int nth, String cause) {}

        Optional<Fault> check(String schema, List<byte[]> bodies, boolean binary);
    }

    boolean isSecure();

    /** Receipts for what has arrived of {@link Outbox#riding}, safe from a crash. */
    List<String> receipts(List<String> claims);

    /** Enqueues what it can, durably, and gives a receipt for each dialog. */
    List<String> accept(List<Row> parcels, Validator validator, boolean secure);

    /** Those of {@link Outbox#finished} of which this node has nothing left to send. */
    List<String> consent(List<String> finished);
}
