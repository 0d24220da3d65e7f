package dev.gemel.broker;

import dev.gemel.core.broker.Keeping;
import dev.gemel.core.control.Precedence;
import dev.gemel.core.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What the attendants of one process tell each other of their nodes. */
final class Peers {
    private final Topology topology;
    private final Set<String> down = ConcurrentHashMap.newKeySet();
    private final Map<String, Boolean> secure = new ConcurrentHashMap<>();
    private final Set<List<String>> links = ConcurrentHashMap.newKeySet();
    private final AtomicLong version = new AtomicLong();

    Peers(Topology topology) {
        this.topology = topology;
    }

    /** Grows with each piece of news. */
    long version() {
        return version.get();
    }

    void up(String node, boolean overTls) {
        Boolean before = secure.put(node, overTls);
        boolean wasDown = down.remove(node);
        noteIf(wasDown || before == null || before != overTls);
    }

    void down(String node) {
        noteIf(down.add(node));
    }

    /** Answers will come back, so the other node needs a courier too. */
    void link(String from, String to) {
        noteIf(links.add(List.of(from, to)));
    }

    private void noteIf(boolean news) {
        if (news) {
            version.incrementAndGet();
        }
    }

    List<String> sendersTo(String node) {
        return links.stream()
                .filter(link -> link.get(1).equals(node))
                .map(link -> link.get(0))
                .toList();
    }

    List<Keeping.Peer> seenFrom(String own) {
        return topology.nodes().keySet().stream().map(node -> peer(own, node)).toList();
    }

    private Keeping.Peer peer(String own, String node) {
        Boolean theirs = secure.get(node);
        boolean overTls = node.equals(own) || (Boolean.TRUE.equals(theirs) && secure.getOrDefault(own, false));
        return new Keeping.Peer(
                node,
                !down.contains(node),
                theirs == null ? null : overTls,
                // With several subscriptions, one could bring a message before another brings its rows.
                Precedence.hops(topology, own, node).size() == 1);
    }
}
