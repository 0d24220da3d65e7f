package dev.gemel.postgres.read;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.change.Change;
import dev.gemel.core.change.Position;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.PostgresConnector;
import dev.gemel.postgres.connect.Session;
import dev.gemel.testkit.Database;
import dev.gemel.testkit.PostgresServer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class BacklogBoundsTest {
    @Test
    void aHugeTransactionThatBeganEarlierIsLeftToTheStream() {
        assertThat(Backlog.reach(megabytes(0), megabytes(9000), megabytes(9100)))
                .isEmpty();
        assertThat(Backlog.reach(megabytes(8600), megabytes(9000), megabytes(9900)))
                .contains(megabytes(9112));
    }

    @Test
    void givesWholeTransactionsBetweenItsPositionsInUtf8AndTheStreamGivesTheRest() {
        try (Database node = PostgresServer.shared(18).newDatabase("ENCODING 'LATIN1' LOCALE 'C'")) {
            Connector connector = PostgresConnector.of("a", node.url(), Map.of());
            node.execute(
                    "CREATE TABLE t (v text); CREATE PUBLICATION gemel FOR TABLE t; CREATE PUBLICATION gemel_inserts");
            node.execute("SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput')");
            node.execute("INSERT INTO t VALUES ('released, but not acknowledged')");
            Position from = logEnd(node);
            Position to;
            try (Session straddling = connector.open("test")) {
                straddling.begin();
                straddling.execute("INSERT INTO public.t VALUES ('before')");
                node.execute("INSERT INTO t VALUES ('é')");
                to = logEnd(node);
                straddling.execute("INSERT INTO public.t VALUES ('after')");
                straddling.commit();
            }
            Deque<Change> changes = new ArrayDeque<>();
            PgOutput decoder = new PgOutput(Set.of(), false, changes);

            try (Backlog backlog = new Backlog(connector, Map.of(), node.name(), from, to)) {
                for (ByteBuffer message = backlog.read(); message != null; message = backlog.read()) {
                    decoder.decode(message);
                }
            }
            assertThat(changes).map(BacklogBoundsTest::text).containsExactly("Begin", "é", "Commit");

            changes.clear();
            try (WalStream stream =
                    new WalStream(connector, Map.of(), node.name(), new Position(decoder.committedTo()), 0)) {
                while (!(changes.peekLast() instanceof Change.Commit)) {
                    ByteBuffer message = stream.read();
                    if (message != null) {
                        decoder.decode(message);
                    }
                }
            }
            assertThat(changes).map(BacklogBoundsTest::text).containsExactly("Begin", "before", "after", "Commit");
        }
    }

    private static String text(Change change) {
        return change instanceof Change.Insert insert
                ? requireNonNull(insert.row().text(0))
                : change.getClass().getSimpleName();
    }

    private static Position logEnd(Database node) {
        return new Position(Long.parseLong(requireNonNull(node.value("SELECT pg_current_wal_insert_lsn() - '0/0'"))));
    }

    private static Position megabytes(long count) {
        return new Position(count << 20);
    }
}
