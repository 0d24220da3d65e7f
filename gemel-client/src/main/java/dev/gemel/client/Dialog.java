package dev.gemel.client;

import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a dialog is to be. Start with {@link #between}. */
public record Dialog(
        String fromService,
        String toService,
        String contract,
        @Nullable Duration lifetime,
        @Nullable UUID group,
        boolean encrypted,
        @Nullable UUID instance) {
    public static Dialog between(String fromService, String toService, String contract) {
        return new Dialog(fromService, toService, contract, null, null, false, null);
    }

    public Dialog withLifetime(Duration span) {
        return new Dialog(fromService, toService, contract, span, group, encrypted, instance);
    }

    /** The group is made if it is new. */
    public Dialog inGroup(UUID id) {
        return new Dialog(fromService, toService, contract, lifetime, id, encrypted, instance);
    }

    public Dialog withEncryption() {
        return new Dialog(fromService, toService, contract, lifetime, group, true, instance);
    }

    public Dialog toInstance(UUID id) {
        return new Dialog(fromService, toService, contract, lifetime, group, encrypted, id);
    }
}
