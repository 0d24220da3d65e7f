package dev.gemel.core.notify;

import dev.gemel.core.topology.Channel;
import java.util.List;
import java.util.Map;

/**
 * What a receiver gets at one time.
 *
 * @param id the same whenever these changes are sent again
 * @param counts the number of changes, by table
 * @param changes each as {@link Format#change} wrote it; none if the notification sends no rows
 * @param more whether changes that became due together with these follow at once
 */
public record Delivery(String id, Channel channel, Map<String, Long> counts, List<String> changes, boolean more) {
    public long count() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }
}
