package dev.gemel.postgres.apply;

import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How a source's rows map onto a table of this node.
 *
 * @param taken the source's columns that the table stores
 * @param keyLost whether a column of the source's key is not among them
 */
record Projection(Table shape, Table sourceShape, List<Integer> taken, boolean keyLost) {
    /** Takes this node's name for each of the source's columns. */
    static Projection of(Table source, List<Optional<String>> names, Layout layout) {
        List<Integer> taken = IntStream.range(0, names.size())
                .filter(i -> names.get(i).flatMap(layout::stored).isPresent())
                .boxed()
                .toList();
        List<String> columns =
                taken.stream().map(i -> names.get(i).orElseThrow()).toList();
        // A source that logs whole rows serves any key; any other serves only its own.
        List<Integer> key = (source.keyless()
                        ? layout.key().stream().map(columns::indexOf)
                        : source.key().stream().map(taken::indexOf))
                .sorted()
                .toList();
        boolean usable = !key.contains(-1);
        List<Integer> used = usable ? key : List.of();
        return new Projection(
                new Table(layout.name(), columns, used),
                new Table(
                        source.name(), taken.stream().map(source.columns()::get).toList(), used),
                taken,
                !usable && !source.keyless());
    }

    /** A table onto itself. */
    static Projection own(Layout layout) {
        List<String> columns = layout.stored().stream().map(Layout.Column::name).toList();
        return of(
                new Table(layout.name(), columns, List.of()),
                columns.stream().map(Optional::of).toList(),
                layout);
    }

    Row apply(Row source) {
        return source.size() == taken.size() ? source : source.select(taken);
    }
}
