package dev.gemel.postgres.apply;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Held;
import dev.gemel.core.engine.RowReader;
import dev.gemel.postgres.articles.FilterFailure;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.PostgresException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Reads rows by key, with the same care for users' code as writing takes. */
public final class PostgresRowReader implements RowReader {
    private final ApplySession session;

    public PostgresRowReader(Connector connector) {
        session = new ApplySession(connector, "row reader");
    }

    @Override
    public Optional<List<Held>> read(Table table, List<Row> keys) {
        return reading(() -> Layout.load(session.plain(), table.name())
                .filter(layout -> table.columns().stream()
                        .allMatch(column -> layout.stored(column).isPresent()))
                .map(layout -> new Rows(session, LocalWrites.IGNORED, layout, table).read(keys, false)));
    }

    @Override
    public BitSet failing(Table table, List<Row> rows, String where) {
        try {
            return reading(() -> new RowFilter(session).failing(table, rows, where));
        } catch (PostgresException e) {
            throw FilterFailure.of(table.name(), e);
        }
    }

    private <T> T reading(Supplier<T> work) {
        try {
            session.plain().execute("SELECT " + session.begin(true));
            return work.get();
        } finally {
            session.plain().rollback();
        }
    }

    @Override
    public void close() {
        session.plain().close();
    }
}
