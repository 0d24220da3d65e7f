package dev.gemel.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Work that piles up while replication is stopped. */
record Backlog(Consumer<Db> prepare, Consumer<Db> pileUp) {
    private static final String TABLE = "CREATE TABLE item (id int PRIMARY KEY, n int, at timestamptz, note text)";
    private static final String ROWS =
            "INSERT INTO item SELECT i, 0, '2026-01-01', md5(i::text) FROM generate_series(1, %d) i";

    static Backlog pgbench(int transactions) {
        return new Backlog(db -> db.pgbench("-i -q -s 10"), db -> {
            db.sql("ALTER DATABASE source SET synchronous_commit = off");
            db.pgbench("-n -M prepared -c 2 -j 2 -t " + transactions / 2);
            db.sql("ALTER DATABASE source RESET synchronous_commit");
        });
    }

    static Backlog oneRowTransactions(int count) {
        return new Backlog(db -> db.sql(TABLE), db -> {
            db.sql("SET synchronous_commit = off");
            db.sql(
                    "DO $$ BEGIN FOR i IN 1..%d LOOP INSERT INTO item VALUES (i, 0, now(), md5(i::text)); COMMIT; END LOOP; END $$"
                            .formatted(count));
        });
    }

    static Backlog insert(int rows) {
        return new Backlog(db -> db.sql(TABLE), db -> db.sql(ROWS.formatted(rows)));
    }

    static Backlog update(int rows, boolean keyed) {
        return new Backlog(
                db -> db.sql((keyed ? TABLE : TABLE.replace(" PRIMARY KEY", "")) + "; " + ROWS.formatted(rows)
                        + "; ANALYZE item"),
                db -> db.sql("UPDATE item SET n = n + 1"));
    }

    /** Drains the same backlog with each contender in turn, from the moment that its slot starts to be read. */
    Samples drain(boolean twins, boolean withNative, int runs) {
        Samples samples = new Samples();
        try (Lab lab = new Lab();
                Gemel gemel = new Gemel(lab, twins)) {
            Consumer<Db> fill = prepare.andThen(db -> db.sql("CREATE TABLE finish (reached boolean PRIMARY KEY)"));
            fill.accept(lab.source);
            gemel.link();
            List<Contender> contenders = new ArrayList<>(List.of(gemel));
            if (withNative) {
                Native builtIn = new Native(lab, twins);
                fill.accept(builtIn.target());
                builtIn.link();
                contenders.add(builtIn);
            }
            contenders.forEach(each -> each.target().sql("VACUUM ANALYZE"));
            pileUp.accept(lab.source);
            lab.source.sql("SET synchronous_commit = on; INSERT INTO finish VALUES (true)");
            lab.save();
            for (int run = 0; run < runs; run++) {
                contenders.forEach(each -> drain(lab, each, samples));
            }
        }
        return samples;
    }

    private static void drain(Lab lab, Contender contender, Samples samples) {
        lab.restore(contender.needsCommitTimes());
        long launched = System.nanoTime();
        contender.start();
        long started = lab.source.await("SELECT bool_or(active) FROM pg_replication_slots");
        double cpuBefore = Lab.cpuSeconds(lab.targetServer);
        long finished = contender.target().await("SELECT reached FROM finish");
        samples.add(contender, "start seconds", Lab.seconds(launched, started));
        samples.add(contender, "seconds", Lab.seconds(started, finished));
        samples.add(contender, "target CPU", Lab.cpuSeconds(lab.targetServer) - cpuBefore);
        if (contender instanceof Gemel gemel) {
            samples.add("process CPU", gemel.cpuSeconds());
            samples.add("resident MB", gemel.peakMegabytes());
        }
        contender.stop();
        contender.check(lab.source);
    }
}
