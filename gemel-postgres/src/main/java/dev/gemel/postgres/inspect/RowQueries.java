package dev.gemel.postgres.inspect;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Inspector.Slice;
import dev.gemel.postgres.connect.Sql;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queries that digest a table's rows. Values become text through their output functions only, because a cast to
 * text can be a user's function.
 */
final class RowQueries {
    private final StoredTable stored;
    private final Table table;
    private final String asUtf8;
    private final String source;

    /** {@code asUtf8} is a format that gives a text's UTF-8 bytes, so that nodes of different encodings agree. */
    RowQueries(StoredTable stored, Table table, String asUtf8, @Nullable String filter) {
        this.stored = stored;
        this.table = table;
        this.asUtf8 = asUtf8;
        String all = "ONLY " + Sql.name(table.name());
        // The line break ends a comment that the filter may close with.
        source = filter == null ? all : "(SELECT *, xmin, ctid FROM " + all + " WHERE (" + filter + "\n))";
    }

    /** Each key's number from 1, its digest and its version, for the keys that have rows. */
    String holdings(List<Row> keys) {
        List<String> columns = table.keyColumns();
        StringJoiner arrays = new StringJoiner(", ");
        StringJoiner names = new StringJoiner(", ");
        arrays.add("generate_series(1, " + keys.size() + ")");
        names.add("n");
        for (int i = 0; i < columns.size(); i++) {
            int column = i;
            arrays.add("unnest("
                    + Sql.literal(array(keys.stream()
                            .<@Nullable String>map(key -> key.text(column))
                            .toList())) + "::text[])");
            names.add("c" + i);
        }
        return """
                SELECT ARRAY[k.n::text, %s, string_agg(t.xmin::text || t.ctid::text, ',' ORDER BY t.ctid)]
                FROM ROWS FROM (%s) k(%s) JOIN %s t ON %s GROUP BY k.n""".formatted(digest(), arrays, names, source, match());
    }

    /** Each bucket's number, its count of rows and its digest. */
    String buckets(Slice slice, int bits) {
        String bucket = bits == 0 ? "0::bigint" : lowBits(bits);
        return "SELECT ARRAY[(%s)::text, count(*)::text, %s] FROM %s %s"
                .formatted(bucket, digest(), rowsOf(slice), bits == 0 ? "HAVING count(*) > 0" : "GROUP BY " + bucket);
    }

    /** Each key's hash, its digest and its values. */
    String keys(Slice slice) {
        String key = table.keyColumns().stream()
                .map(RowQueries::value)
                .map(value ->
                        "CASE WHEN num_nulls(%1$s) = 0 THEN format('%%s', %1$s) END COLLATE \"C\"".formatted(value))
                .collect(joining(", ", "ARRAY[", "]::text[]"));
        return """
                SELECT ARRAY[hash::text, digest] || key
                FROM (SELECT %s, %s, %s FROM %s GROUP BY 1, 2) k(hash, key, digest) ORDER BY k.hash, k.key""".formatted(hash(table.keyColumns()), key, digest(), rowsOf(slice));
    }

    /** The text form of an array of texts. */
    static String array(List<? extends @Nullable String> values) {
        StringJoiner array = new StringJoiner(",", "{", "}");
        for (String value : values) {
            array.add(value == null ? "NULL" : '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
        }
        return array.toString();
    }

    private String match() {
        List<String> columns = table.keyColumns();
        if (table.keyless()) {
            // A record's text quotes each field alike, whatever its type; this way NULL matches NULL, in a hash join.
            return "%s = %s"
                    .formatted(
                            text(columns.stream().map(RowQueries::value)),
                            text(IntStream.range(0, columns.size()).mapToObj(i -> "k.c" + i)));
        }
        return IntStream.range(0, columns.size())
                .mapToObj(i -> match(columns.get(i), "k.c" + i))
                .collect(joining(" AND "));
    }

    private String match(String name, String given) {
        StoredTable.Column column = stored.column(name).orElse(null);
        if (column == null || column.equality() == null) {
            return "format('%%s', %s) COLLATE \"C\" = %s".formatted(value(name), given);
        }
        String wanted = column.isEnum()
                ? "(SELECT e FROM unnest(enum_range(NULL::%s)) e WHERE format('%%s', e) = %s)"
                        .formatted(column.type(), given)
                : given + "::" + column.type() + "::" + column.operand();
        return "%s::%s::%s%s %s %s"
                .formatted(value(name), column.type(), column.operand(), column.collation(), column.equality(), wanted);
    }

    private String rowsOf(Slice slice) {
        String all = source + " t";
        return slice.bits() == 0
                ? all
                : all + " WHERE " + lowBits(slice.bits()) + " = ANY ('"
                        + slice.buckets().stream().map(String::valueOf).collect(joining(",", "{", "}"))
                        + "'::bigint[])";
    }

    private String lowBits(int bits) {
        return "(" + hash(table.keyColumns()) + " & " + ((1L << bits) - 1) + ")";
    }

    /** A sum depends on no order, and counts a row as often as it occurs. */
    private String digest() {
        return "count(*)::text || ':' || sum(" + hash(table.columns()) + ")::text";
    }

    private String hash(List<String> columns) {
        return "hashtextextended("
                + asUtf8.formatted(text(columns.stream().sorted().map(RowQueries::value))) + ", 0)";
    }

    private static String text(Stream<String> values) {
        return values.collect(joining(", ", "(ROW(", ")::text COLLATE \"C\")"));
    }

    private static String value(String column) {
        return "t." + Sql.name(column);
    }
}
