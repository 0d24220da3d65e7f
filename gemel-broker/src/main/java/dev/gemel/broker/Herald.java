package dev.gemel.broker;

import dev.gemel.core.broker.QueueLine;
import dev.gemel.core.engine.Node;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.error.Problem;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/** Tells an outside reader that its queue has messages, and tells it again only if they stop being taken. */
final class Herald extends Worker {
    private static final Duration IDLE = Duration.ofSeconds(10);
    private static final Duration LOOK = Duration.ofMillis(200);

    /** A reader that has taken some messages and then none for this long has probably gone. */
    private static final Duration STALLED = Duration.ofSeconds(3);

    private static final Duration UNANSWERED = Duration.ofMinutes(1);
    private static final Duration FIRST_RETRY = Duration.ofMillis(500);

    private final Node node;
    private final int queue;
    private final ExternalActivation activation;

    Herald(Node node, int queue, ExternalActivation activation) {
        super("the external activation of queue " + activation.queue() + " on " + node.name());
        this.node = node;
        this.queue = queue;
        this.activation = activation;
    }

    @Override
    void work() throws InterruptedException {
        QueueLine line = own(node.broker().openQueue(queue));
        while (!Thread.interrupted()) {
            Optional<String> head = line.head();
            if (head.isEmpty()) {
                line.await(IDLE);
            } else if (announce(line)) {
                watch(line, head.get());
            }
        }
    }

    /** Returns false if the queue has been emptied before anyone could be told. */
    private boolean announce(QueueLine line) throws InterruptedException {
        String id = UUID.randomUUID().toString();
        for (long pause = FIRST_RETRY.toMillis(); ; pause = Math.min(UNANSWERED.toMillis(), pause * 2)) {
            try {
                activation.outlet().deliver(id, activation.notice());
                break;
            } catch (GemelException failure) {
                complain(failure.getMessage(), failure.remedy());
                line.alert(
                        true,
                        new Problem(
                                "the reader of queue " + activation.queue() + " cannot be started: "
                                        + failure.getMessage(),
                                failure.remedy()));
            }
            Thread.sleep(pause);
            if (line.head().isEmpty()) {
                line.alert(true, null);
                return false;
            }
        }
        line.alert(true, null);
        recovered();
        return true;
    }

    /** Returns when the queue is empty, or needs a reader again. */
    private void watch(QueueLine line, String announced) throws InterruptedException {
        String seen = announced;
        Duration still = Duration.ZERO;
        for (Optional<String> head = line.head(); head.isPresent(); head = line.head()) {
            still = head.get().equals(seen) ? still.plus(LOOK) : Duration.ZERO;
            seen = head.get();
            if (still.compareTo(seen.equals(announced) ? UNANSWERED : STALLED) > 0) {
                return;
            }
            Thread.sleep(LOOK.toMillis());
        }
    }
}
