package dev.gemel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.cli.rig.SqlCase;
import dev.gemel.cli.rig.Twins;
import dev.gemel.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.opentest4j.TestAbortedException;

/** Plays every {@link SqlCase} in the resource folder {@code cases}, or the cases and files named by {@code -Dcases=name,name}. */
class CasesTest {
    /** From the sources, where a deleted file is really gone. */
    private static final Path FOLDER = Path.of("src/test/resources/cases");

    private Twins twins;

    @TestFactory
    Stream<DynamicTest> cases() throws IOException {
        List<String> wanted = Arrays.stream(System.getProperty("cases", "").split(",", -1))
                .filter(name -> !name.isEmpty())
                .toList();
        Set<String> names = new HashSet<>();
        List<SqlCase> chosen = new ArrayList<>();
        try (Stream<Path> files = Files.list(FOLDER)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".sql"))
                    .sorted()
                    .toList()) {
                String fileName = file.getFileName().toString();
                names.add(fileName);
                for (SqlCase each : SqlCase.read(file)) {
                    assertThat(names.add(each.name()))
                            .as("%s is the name of only one case", each.name())
                            .isTrue();
                    if (wanted.isEmpty() || wanted.contains(each.name()) || wanted.contains(fileName)) {
                        chosen.add(each);
                    }
                }
            }
        }
        assertThat(wanted).as("the names in -Dcases").allMatch(names::contains);
        return chosen.stream().map(each -> DynamicTest.dynamicTest(each.name(), () -> play(each)));
    }

    private void play(SqlCase each) {
        Programs.require("psql", 18);
        try {
            if (twins == null) {
                // On one server the twins would share their roles.
                twins = Twins.with().ownServers().create();
                twins.connect();
            }
            each.play(twins);
        } catch (TestAbortedException skipped) {
            throw skipped;
        } catch (RuntimeException | AssertionError e) {
            // The pair may be broken, so the next case gets a new one.
            closeTwins();
            // Surefire reports a dynamic test by its number only.
            throw new AssertionError("case " + each.name() + ": " + e.getMessage(), e);
        }
    }

    @AfterEach
    void closeTwins() {
        Twins used = twins;
        twins = null;
        if (used != null) {
            used.close();
        }
    }
}
