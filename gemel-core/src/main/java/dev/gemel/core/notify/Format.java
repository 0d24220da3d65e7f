package dev.gemel.core.notify;

import dev.gemel.core.tail.Event;

/** Writes what receivers get, as JSON in ASCII. Equal input gives equal text. */
public interface Format {
    String change(Event event);

    String delivery(Delivery delivery);
}
