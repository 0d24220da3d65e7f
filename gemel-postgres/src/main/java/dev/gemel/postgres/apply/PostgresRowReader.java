package dev.gemel.postgres.apply;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Held;
import dev.gemel.core.engine.RowReader;
import dev.gemel.postgres.connect.Connector;
import dev.gemel.postgres.connect.Session;
import java.util.List;
import java.util.Optional;

/** Reads rows by key, with the same care for users' code as writing takes. */
public final class PostgresRowReader implements RowReader {
    private final ApplySession session;

    public PostgresRowReader(Connector connector) {
        session = new ApplySession(connector, "row reader");
    }

    @Override
    public Optional<List<Held>> read(Table table, List<Row> keys) {
        Session plain = session.plain();
        try {
            plain.execute("SELECT " + session.begin(true));
            return Layout.load(plain, table.name())
                    .filter(layout -> table.columns().stream()
                            .allMatch(column -> layout.stored(column).isPresent()))
                    .map(layout -> new Rows(session, new LocalWrites(plain), layout, table).read(keys, false));
        } finally {
            plain.rollback();
        }
    }

    @Override
    public void close() {
        session.plain().close();
    }
}
