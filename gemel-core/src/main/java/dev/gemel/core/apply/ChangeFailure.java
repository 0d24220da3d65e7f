package dev.gemel.core.apply;

import dev.gemel.core.change.Place;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.Subscription;
import org.jspecify.annotations.Nullable;

/** A change that the subscriber will not take, and which a person may skip. */
public final class ChangeFailure extends GemelException {
    private final Place place;

    ChangeFailure(Place place, String message, Subscription subscription, @Nullable Throwable cause) {
        this(
                place,
                message,
                "Mend the cause on " + subscription.subscriber() + " and run `gemel resume " + subscription.name()
                        + "`, or pass this one change with `gemel skip " + subscription.name() + "`.",
                cause);
    }

    private ChangeFailure(Place place, String message, String remedy, @Nullable Throwable cause) {
        super(Kind.REFUSED, message, remedy, cause);
        this.place = place;
    }

    /** Keeps the engine's own remedy, whose commands get the subscription's name. */
    static ChangeFailure explained(Place place, String what, Subscription subscription, GemelException cause) {
        String remedy = cause.remedy().contains("`gemel skip`")
                ? cause.remedy()
                : cause.remedy() + " `gemel resume` tries again, and `gemel skip` passes this one change.";
        return new ChangeFailure(
                place,
                what + cause.getMessage(),
                remedy.replaceAll("`(gemel (?:resume|skip|reinit))`", "`$1 " + subscription.name() + "`"),
                cause);
    }

    public Place place() {
        return place;
    }
}
