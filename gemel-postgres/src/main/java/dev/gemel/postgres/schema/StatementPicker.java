package dev.gemel.postgres.schema;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Picks the statement behind each event of one transaction, in order. It never guesses. */
final class StatementPicker {
    private final Map<String, Script> lastByKind = new HashMap<>();
    private final Map<String, Integer> nextInStack = new HashMap<>();

    /** The counted statements of a query string. */
    private record Script(@Nullable String id, List<String> statements, boolean conformingStrings) {}

    /** The statement; empty if the text does not show which it was. */
    Optional<SqlText> pick(DdlEvent event, DdlEvent.Source source) {
        if (source.kind().equals("function")) {
            return fromFunction(event, source);
        }
        if (source.text() != null) {
            lastByKind.put(source.kind(), split(source, source.text(), event.conformingStrings()));
        }
        Script script = lastByKind.get(source.kind());
        if (script == null || script.statements().isEmpty() || !Objects.equals(script.id(), source.id())) {
            return Optional.empty();
        }
        int count = script.statements().size();
        int index = source.kind().equals("query") ? Math.floorMod(source.nth() - 1, count) : countInStack(script);
        return Optional.of(new SqlText(script.statements().get(index), script.conformingStrings()))
                .filter(sql -> Commands.fits(sql, event.tag()))
                .filter(sql -> source.kind().equals("query") || names(event).noneMatch(CallStack::imitatesFrame));
    }

    private static Stream<String> names(DdlEvent event) {
        Stream<String> columns = event.tables().stream()
                .flatMap(table -> Stream.of(table.before(), table.after()))
                .filter(Objects::nonNull)
                .map(shape -> shape.columns().toString());
        return Stream.concat(event.objects().stream(), columns);
    }

    /** A nested string cannot hold a savepoint, so either all of its events are in the stream or none. */
    private int countInStack(Script script) {
        String id = String.valueOf(script.id());
        int index = nextInStack.getOrDefault(id, 0);
        if (index + 1 < script.statements().size()) {
            nextInStack.put(id, index + 1);
        } else {
            nextInStack.remove(id);
        }
        return index;
    }

    private static Script split(DdlEvent.Source source, String text, boolean settingNow) {
        // The server reads the whole string before it runs a SET in it.
        boolean conforming = settingNow || text.toLowerCase(Locale.ROOT).contains("standard_conforming_strings");
        String query = source.kind().equals("query")
                ? text
                : CallStack.innermostQuery(text, conforming).orElse("");
        List<String> counted = Splitter.split(query, conforming).stream()
                .filter(statement -> Commands.isCounted(statement, conforming))
                .toList();
        return new Script(source.id(), counted, conforming);
    }

    private static Optional<SqlText> fromFunction(DdlEvent event, DdlEvent.Source source) {
        List<SqlText> candidates = source.bodies().stream()
                .map(body -> Splitter.split(body, event.conformingStrings()))
                .filter(statements -> source.nth() >= 1 && source.nth() <= statements.size())
                .map(statements -> statements.get(source.nth() - 1))
                .distinct()
                .map(statement -> new SqlText(statement, event.conformingStrings()))
                .filter(sql -> Commands.fits(sql, event.tag()))
                .toList();
        return candidates.size() == 1 ? Optional.of(candidates.get(0)) : Optional.empty();
    }
}
