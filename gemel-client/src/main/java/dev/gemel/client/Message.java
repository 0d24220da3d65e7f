package dev.gemel.client;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A received message.
 *
 * @param handle this side's handle of the dialog, for an answer or the end
 * @param sequenceNumber counts from 0 in each direction of a dialog; -1 for an error or a timer
 * @param body null if the message is binary
 * @param binaryBody null if the message is text
 * @param sender the role that sent it; null if the broker did
 */
@SuppressWarnings("ArrayRecordComponent") // a copy of each body would cost more than equals() is worth
public record Message(
        UUID handle,
        UUID group,
        long sequenceNumber,
        String type,
        @Nullable String body,
        byte @Nullable [] binaryBody,
        String service,
        String contract,
        int priority,
        @Nullable String sender,
        @Nullable String senderService,
        @Nullable String senderNode,
        Instant enqueuedAt) {
    public static final String END_DIALOG = "gemel/EndDialog";
    public static final String ERROR = "gemel/Error";
    public static final String TIMER = "gemel/DialogTimer";

    /** Whether the far side has ended the dialog or it has failed, so that this side should end it too. */
    public boolean endsDialog() {
        return type.equals(END_DIALOG) || type.equals(ERROR);
    }
}
