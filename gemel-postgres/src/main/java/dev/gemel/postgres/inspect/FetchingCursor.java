package dev.gemel.postgres.inspect;

import dev.gemel.core.change.Row;
import dev.gemel.core.engine.Inspector;
import dev.gemel.postgres.connect.Session;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads keys through a cursor in the server, a few at a time. */
final class FetchingCursor implements Inspector.KeyCursor {
    private static final int FIRST_FETCH = 8;
    private static final int LARGEST_FETCH = 4_000;
    private static final long FETCH_BYTES = 1 << 20;

    private final Reading reading;
    private final String query;
    private final long relid;
    private final Deque<Inspector.KeyDigest> fetched = new ArrayDeque<>();
    private int nextFetch = FIRST_FETCH;
    private boolean declared;
    private boolean ended;

    FetchingCursor(Session session, String query, long relid) {
        this.reading = new Reading(session);
        this.query = query;
        this.relid = relid;
    }

    @Override
    public Inspector.@Nullable KeyDigest next() {
        if (fetched.isEmpty() && !ended) {
            PostgresInspector.despiteDdl(this::fetch);
        }
        return fetched.poll();
    }

    private int fetch() {
        if (!declared) {
            reading.execute("SET LOCAL cursor_tuple_fraction = 1; DECLARE gemel_keys NO SCROLL CURSOR FOR "
                    + reading.confined(query, List.of(relid)));
            declared = true;
        }
        long widestBytes = 1;
        for (List<String> row : reading.rows("FETCH " + nextFetch + " FROM gemel_keys")) {
            Row key = Row.ofTexts(row.subList(2, row.size()));
            fetched.add(new Inspector.KeyDigest(Long.parseLong(row.get(0)), key, row.get(1)));
            widestBytes = Math.max(widestBytes, key.weightBytes());
        }
        ended = fetched.size() < nextFetch;
        nextFetch = (int) Math.max(1, Math.min(LARGEST_FETCH, FETCH_BYTES / widestBytes));
        return fetched.size();
    }

    @Override
    public void close() {
        reading.close();
    }
}
