package dev.gemel.core.engine;

import dev.gemel.core.change.TableName;
import dev.gemel.core.topology.Article;
import dev.gemel.core.topology.Publication;
import dev.gemel.core.topology.Subscription;
import java.util.List;
import java.util.Map;

/** A node's record of its publications and subscriptions, and of who may use them. */
public interface Catalog {
    /** Who is connected. */
    Login login();

    /** Whether the connected login is on the stored access list. A node that is not installed has nothing to guard. */
    boolean admits(Publication publication);

    /** The same for the publication that the node has on record for a subscription. */
    boolean admits(Subscription subscription);

    /** Whether a login is on the list once the publication is recorded as it is given. Needs no installation. */
    boolean wouldAdmit(Publication publication, String login);

    List<String> unknownRoles(List<String> roles);

    /** Replaces the record, keeping each publication's creator. Returns false if the node is not installed. */
    boolean record(List<Publication> publications, List<Subscription> subscriptions);

    /** The tables that a subscription into this node has copied, or is about to. */
    Map<TableName, FedTable> fedTables(Subscription subscription);

    record Login(String name, boolean superuser) {}

    /** A table is not live while a copy of it is due. */
    record FedTable(Article article, boolean live) {}
}
