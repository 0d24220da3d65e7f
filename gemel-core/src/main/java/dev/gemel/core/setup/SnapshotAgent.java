package dev.gemel.core.setup;

import dev.gemel.core.engine.Installer;
import dev.gemel.core.engine.Receiver;
import dev.gemel.core.engine.Snapshot;
import dev.gemel.core.error.GemelException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a subscriber's first copy, and starts it again if a schema change on the publisher spoils it. */
final class SnapshotAgent {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotAgent.class);

    /** After so many spoiled copies the publisher's schema changes have to wait, or the copy might never end. */
    private static final int YIELDING_ATTEMPTS = 2;

    private static final Duration RESTART_PAUSE = Duration.ofMillis(200);

    private final Installer publisher;
    private final Receiver subscriber;
    private final CopyProgress progress;

    SnapshotAgent(Installer publisher, Receiver subscriber, CopyProgress progress) {
        this.publisher = publisher;
        this.subscriber = subscriber;
        this.progress = progress;
    }

    /** Returns the point of the publisher's log that the subscriber now equals. */
    Snapshot.Start copy() {
        return persist(progress, holdSchema -> {
            try (Snapshot snapshot = publisher.startLog()) {
                subscriber.copy(snapshot, holdSchema, progress);
                return snapshot.start();
            }
        });
    }

    /** One try at a copy, which fails as BUSY if its snapshot is spoiled. */
    interface Attempt {
        Snapshot.Start copy(boolean holdSchema);
    }

    static Snapshot.Start persist(CopyProgress progress, Attempt attempt) {
        for (int attempts = 1; ; attempts++) {
            progress.report(CopyProgress.Phase.SNAPSHOT);
            try {
                return attempt.copy(attempts > YIELDING_ATTEMPTS);
            } catch (GemelException e) {
                if (e.kind() != GemelException.Kind.BUSY) {
                    throw e;
                }
                LOG.info("The first copy starts again: {}", e.getMessage());
                Installers.pause(RESTART_PAUSE);
            }
        }
    }
}
