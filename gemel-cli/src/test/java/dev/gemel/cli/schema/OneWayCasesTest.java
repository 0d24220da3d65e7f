package dev.gemel.cli.schema;

import dev.gemel.cli.rig.Publications;
import dev.gemel.cli.rig.SqlCase;
import dev.gemel.testkit.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Plays schema cases to a whole database, to an article, and on from each to the other kind. {@code -Dcases} names others, or {@code all}. */
class OneWayCasesTest {
    private static final String CHOSEN =
            "table-born-on-the-second-twin,table-from-a-query,new-column-with-a-changing-default,"
                    + "type-change-under-session-settings,outside-a-transaction,tables-swapped-by-rename,partitions-come-and-go";

    /** The objects of these do not follow articles. */
    private static final Set<String> WHOLE_ONLY = Set.of("operators-casts-and-text-search", "foreign-data");

    private Publications rig;

    @TestFactory
    Stream<DynamicTest> cases() {
        List<String> wanted = List.of(System.getProperty("cases", CHOSEN).split(",", -1));
        return Stream.of("schema.sql", "schema-objects.sql", "schema-sending.sql", "rows.sql")
                .flatMap(file -> SqlCase.read(Path.of("src/test/resources/cases", file)).stream())
                .filter(each -> wanted.contains(each.name()) || wanted.contains("all"))
                .filter(each -> !each.name().endsWith("-run-on-both"))
                .map(each -> DynamicTest.dynamicTest(each.name(), () -> play(each)));
    }

    private void play(SqlCase each) {
        Programs.require("psql", 18);
        if (rig == null) {
            // Articles do not promise the same dump, and nodes of two versions are compared by their catalogs.
            rig = Publications.with("shop", "whole", "after_whole", "part", "after_part")
                    .major("after_whole", 17)
                    .major("part", 17)
                    .major("after_part", 17)
                    .config("""
                            publications:
                              everything: {publisher: shop}
                              trial: {publisher: shop, articles: [trial.*]}
                              trial_again: {publisher: whole, articles: [trial.*]}
                              everything_again: {publisher: part}
                            subscriptions:
                              whole: {publication: everything, subscriber: whole}
                              part: {publication: trial, subscriber: part}
                              after_whole: {publication: trial_again, subscriber: after_whole}
                              after_part: {publication: everything_again, subscriber: after_part}
                            """)
                    .create();
            rig.node("shop").execute("DO $$ BEGIN CREATE ROLE app; EXCEPTION WHEN duplicate_object THEN END $$");
            rig.sync();
        }
        try {
            each.playOneWay(
                    rig,
                    "shop",
                    WHOLE_ONLY.contains(each.name())
                            ? List.of("whole")
                            : List.of("whole", "part", "after_whole", "after_part"));
        } catch (RuntimeException | AssertionError e) {
            close();
            throw new AssertionError("case " + each.name() + ": " + e.getMessage(), e);
        }
    }

    @AfterEach
    void close() {
        Publications used = rig;
        rig = null;
        if (used != null) {
            used.close();
        }
    }
}
