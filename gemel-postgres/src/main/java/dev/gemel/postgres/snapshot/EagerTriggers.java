package dev.gemel.postgres.snapshot;

import dev.gemel.postgres.connect.Session;
import java.util.List;

/** Users' triggers that fire even on a replica. A copy must not fire them: their work is among the copied rows. */
public final class EagerTriggers {
    private EagerTriggers() {}

    /** Does the work with them disabled, in the session's open transaction. The table's name is quoted already. */
    public static void without(Session session, String table, Runnable work) {
        List<List<String>> triggers = session.query("""
                SELECT ARRAY[quote_ident(tgname), CASE tgenabled WHEN 'A' THEN 'ALWAYS' ELSE 'REPLICA' END]
                FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
                WHERE tgrelid = ?::regclass AND tgenabled IN ('A', 'R') AND pronamespace <> 'gemel'::regnamespace""", row -> Session.texts(row, 1), table);
        String alter = "ALTER TABLE ONLY " + table;
        triggers.forEach(trigger -> session.execute(alter + " DISABLE TRIGGER " + trigger.get(0)));
        work.run();
        triggers.forEach(
                trigger -> session.execute(alter + " ENABLE " + trigger.get(1) + " TRIGGER " + trigger.get(0)));
    }
}
