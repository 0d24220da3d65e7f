package dev.gemel.core.topology;

/** A notification's work on the changes that are made on one node. On twins it has two. */
public record Channel(Notification notification, String source) {
    /** Starts the name of every agent of a channel. No subscription's name has a space. */
    public static final String AGENT = "notification ";

    public static boolean isAgent(String name) {
        return name.startsWith(AGENT);
    }

    /** The node that records how far it has come. A service's does, in the transaction that sends. */
    public String home() {
        return notification.receiver() instanceof Notification.Service service ? service.node() : source;
    }

    /** The name of its agent, which no other in its home has. */
    public String agent() {
        return AGENT + notification.name() + (home().equals(source) ? "" : " from " + source);
    }
}
