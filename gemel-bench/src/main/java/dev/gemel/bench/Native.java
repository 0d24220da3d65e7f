package dev.gemel.bench;

import java.util.List;

/** PostgreSQL's own logical replication, with its defaults. */
final class Native implements Contender {
    private static final String SUBSCRIBE = "CREATE SUBSCRIPTION native CONNECTION '%s' PUBLICATION native WITH (%s)";

    private final Db source;
    private final Db target;
    private final boolean twoWay;

    Native(Lab lab, boolean twoWay) {
        this.twoWay = twoWay;
        source = lab.source;
        target = lab.create(lab.targetServer, "native");
    }

    /** Subscribes a target that already holds the source's rows, and stays stopped. */
    void link() {
        link(source, target);
        if (twoWay) {
            link(target, source);
        }
    }

    private void link(Db from, Db to) {
        publish(from);
        to.sql(SUBSCRIBE.formatted(
                from.url(), "copy_data = false, enabled = false, origin = " + (twoWay ? "none" : "any")));
    }

    static void publish(Db database) {
        database.sql("CREATE PUBLICATION native FOR TABLES IN SCHEMA public");
    }

    /** Copies into a target that has the schema. */
    void copy() {
        target.sql(SUBSCRIBE.formatted(source.url(), "copy_data = true"));
        target.await("SELECT bool_and(srsubstate IN ('f', 's', 'r')) FROM pg_subscription_rel");
    }

    @Override
    public Db target() {
        return target;
    }

    @Override
    public boolean needsCommitTimes() {
        return false;
    }

    @Override
    public void start() {
        order("ENABLE");
    }

    @Override
    public void stop() {
        order("DISABLE");
    }

    private void order(String order) {
        (twoWay ? List.of(target, source) : List.of(target))
                .forEach(each -> each.sql("ALTER SUBSCRIPTION native " + order));
    }
}
