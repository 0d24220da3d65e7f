package dev.gemel.core.apply;

import dev.gemel.core.change.Place;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.Subscription;
import org.jspecify.annotations.Nullable;

/** A change that the subscriber will not take, and which a person may skip. */
public final class ChangeFailure extends GemelException {
    private final Place place;

    ChangeFailure(Place place, String message, Subscription subscription, @Nullable Throwable cause) {
        super(
                Kind.REFUSED,
                message,
                "Mend the cause on " + subscription.subscriber() + " and run `gemel resume " + subscription.name()
                        + "`, or pass this one change with `gemel skip " + subscription.name() + "`.",
                cause);
        this.place = place;
    }

    public Place place() {
        return place;
    }
}
