package dev.gemel.postgres.snapshot;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The definitions of a snapshot's objects, as pg_dump gives them: those that go before the rows, and those after. */
record Dump(List<DumpEntry> before, List<DumpEntry> after) {
    static Dump of(ExportedSnapshot source) {
        if (!UserObjects.needDump(source.session())) {
            return new Dump(List.of(), List.of());
        }
        PgDump pgDump = PgDump.find(source.connector(), source.session().majorVersion());
        try (PgDump.Running preData = pgDump.start(source.name(), "pre-data");
                PgDump.Running postData = pgDump.start(source.name(), "post-data")) {
            return new Dump(wanted(preData.entries()), wanted(postData.entries()));
        }
    }

    private static List<DumpEntry> wanted(List<DumpEntry> entries) {
        return only(entries, entry -> !entry.isGemels() && !entry.isAboutSchema());
    }

    List<DumpEntry> all() {
        return Stream.concat(before.stream(), after.stream()).toList();
    }

    /** Tables with no indexes, and all that they need. */
    List<DumpEntry> groundwork() {
        return only(before, entry -> !entry.isPrivileges());
    }

    /** Indexes, constraints, triggers and the like. */
    List<DumpEntry> fittings() {
        return only(after, entry -> !entry.isPrivileges() && !entry.isEventTrigger());
    }

    List<DumpEntry> privileges() {
        return only(all(), DumpEntry::isPrivileges);
    }

    List<DumpEntry> eventTriggers() {
        return only(after, DumpEntry::isEventTrigger);
    }

    private static List<DumpEntry> only(List<DumpEntry> entries, Predicate<DumpEntry> test) {
        return entries.stream().filter(test).toList();
    }
}
