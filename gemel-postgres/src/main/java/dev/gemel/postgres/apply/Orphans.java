package dev.gemel.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.gemel.core.change.Conflict;
import dev.gemel.core.change.Mark;
import dev.gemel.core.change.Row;
import dev.gemel.core.change.Table;
import dev.gemel.core.engine.Trust;
import dev.gemel.core.error.GemelException;
import dev.gemel.postgres.connect.Session;
import dev.gemel.postgres.connect.Sql;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Mends children that a conflict left without their parent. Foreign keys are not enforced on apply, but a parent is
 * always removed on one twin after the child was written there, so that twin looks; the recheck tells the other.
 */
final class Orphans {
    private static final int AT_ONCE = 1000;

    private final ApplySession session;
    private final LocalWrites local;
    private final RecheckQueue rechecks;
    private final String source;
    private final Deque<Suspicion> suspicions = new ArrayDeque<>();

    /** The children of some former parents, or of any if there are none; those beyond a mark, or all if it is null. */
    private record Suspicion(
            Layout parent,
            Layout.ForeignKey key,
            List<Row> parents,
            @Nullable Mark seen) {}

    Orphans(ApplySession session, LocalWrites local, RecheckQueue rechecks, String source) {
        this.session = session;
        this.local = local;
        this.rechecks = rechecks;
        this.source = source;
    }

    /** Only notes what looks orphaned now: the rest of the source's transaction may still put it right. */
    void suspect(Layout parent, Table shape, List<Row> formerRows, @Nullable Mark seen) {
        for (Layout.ForeignKey key : parent.referencedBy()) {
            List<Integer> columns =
                    key.parentColumns().stream().map(shape.columns()::indexOf).toList();
            if (!local.matter() || formerRows.isEmpty() || columns.contains(-1)) {
                continue;
            }
            List<Row> parents = formerRows.stream()
                    .map(row -> row.select(columns))
                    .distinct()
                    .toList();
            List<Row> bereft = find(
                    new Suspicion(parent, key, parents, seen),
                    "DISTINCT u.n",
                    "",
                    row -> parents.get(row.getInt(1) - 1));
            if (!bereft.isEmpty()) {
                suspicions.add(new Suspicion(parent, key, bereft, seen));
            }
        }
    }

    void suspectAll(Layout parent, Mark seen) {
        if (local.matter()) {
            parent.referencedBy().forEach(key -> suspicions.add(new Suspicion(parent, key, List.of(), seen)));
        }
    }

    void forget() {
        suspicions.clear();
    }

    void mend() {
        while (!suspicions.isEmpty()) {
            Suspicion suspicion = suspicions.getFirst();
            List<Map.Entry<Long, String>> found = find(
                    suspicion,
                    "t.tableoid, t.ctid::text",
                    " LIMIT " + AT_ONCE + " FOR UPDATE OF t",
                    row -> Map.entry(row.getLong(1), row.getString(2)));
            if (found.size() < AT_ONCE) {
                suspicions.removeFirst();
            }
            found.stream()
                    .collect(Collectors.groupingBy(
                            Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())))
                    .forEach((relid, places) -> mend(
                            suspicion.key(), Layout.load(session.plain(), relid).orElseThrow(), places));
        }
    }

    private <T> List<T> find(Suspicion suspicion, String select, String ending, Session.Reader<T> reader) {
        Layout.ForeignKey key = suspicion.key();
        int width = suspicion.parents().isEmpty() ? 0 : key.childColumns().size();
        List<String> conditions = new ArrayList<>(List.of(isOrphan(key)));
        for (int i = 0; i < width; i++) {
            Layout.Column column =
                    suspicion.parent().stored(key.parentColumns().get(i)).orElseThrow();
            String child = "t." + Sql.name(key.childColumns().get(i));
            conditions.add(
                    column.plain()
                            ? column.cast("u.c" + i) + " " + key.operators().get(i) + " " + child
                            : "u.c" + i + " = " + Layout.Column.text(child));
        }
        if (suspicion.seen() != null) {
            conditions.add(local.isUnseen("t.xmin", suspicion.seen(), Long.MIN_VALUE));
        }
        // The values are spelled out so that the planner knows their number: the child may have no index for them.
        IntFunction<String> values = column -> suspicion.parents().stream()
                .map(row -> row.text(column))
                .map(text -> text == null ? "NULL" : Sql.literal(text))
                .collect(joining(",", "ARRAY[", "]::text[]"));
        return session.planning(ApplySession.Plans.FREELY)
                .queryOnce(
                        "SELECT " + select + " FROM " + key.child() + " t"
                                + (width == 0 ? "" : ", " + Statements.values(width, values)) + " WHERE "
                                + String.join(" AND ", conditions) + ending,
                        reader);
    }

    private static String isOrphan(Layout.ForeignKey key) {
        List<String> children = key.childColumns().stream()
                .map(column -> "t." + Sql.name(column))
                .toList();
        return "num_nulls(" + String.join(", ", children) + ") = 0 AND NOT EXISTS (SELECT FROM " + key.parent()
                + " p WHERE "
                + IntStream.range(0, children.size())
                        .mapToObj(i -> "p." + Sql.name(key.parentColumns().get(i)) + " "
                                + key.operators().get(i) + " " + children.get(i))
                        .collect(joining(" AND "))
                + " OFFSET 0)";
    }

    private void mend(Layout.ForeignKey key, Layout child, List<String> places) {
        Table shape = Projection.own(child).shape();
        String where = " WHERE t.ctid = ANY ("
                + Sql.literal(places.stream().map(place -> '"' + place + '"').collect(joining(",", "{", "}")))
                + "::tid[])";
        List<Row> rows = session.plain()
                .queryOnce(
                        "SELECT " + new Statements(child, shape, local).texts() + " FROM " + child.only() + " t"
                                + where,
                        row -> Row.ofTexts(Session.texts(row, 1)));
        boolean detached = detach(key, child, where);
        if (!detached) {
            session.execute(
                    session.writer(child, child.columns().size()), "DELETE FROM " + child.only() + " t" + where);
            suspect(child, shape, rows, null);
        }
        String detail = "its parent under " + key.name() + " is gone, so it was " + (detached ? "detached" : "deleted");
        ConflictWriter.write(
                session.plain(),
                rows.stream()
                        .map(row -> new Conflict(
                                Conflict.Kind.ORPHAN,
                                child.name(),
                                Conflict.named(shape.keyColumns(), shape.keyOf(row)),
                                source,
                                session.plain().node(),
                                Conflict.named(shape.columns(), row),
                                null,
                                detail))
                        .toList(),
                true);
        if (detached && !Collections.disjoint(shape.keyColumns(), key.setColumns())) {
            rechecks.table(child.relid(), Trust.THIS_NODE);
        } else {
            rechecks.keys(
                    child.relid(),
                    shape.keyColumns(),
                    rows.stream().map(shape::keyOf).toList(),
                    Trust.THIS_NODE);
        }
    }

    /** Follows ON DELETE SET NULL or SET DEFAULT, if that is the key's action and it gives valid rows. */
    private boolean detach(Layout.ForeignKey key, Layout child, String where) {
        if (!Set.of("n", "d").contains(key.onDelete())) {
            return false;
        }
        String value = key.onDelete().equals("n") ? " = NULL" : " = DEFAULT";
        try {
            session.attempt(() -> {
                List<String> moved = session
                        .queryAsWritten(
                                session.writer(child, 0),
                                "UPDATE " + child.only() + " t SET "
                                        + key.setColumns().stream()
                                                .map(column -> Sql.name(column) + value)
                                                .collect(joining(", "))
                                        + where + " RETURNING ARRAY[t.ctid::text]")
                        .stream()
                        .map(row -> row.get(0))
                        .toList();
                if (session.plain()
                        .is(
                                "SELECT EXISTS (SELECT FROM " + child.only()
                                        + " t WHERE t.ctid = ANY (?::text[]::tid[]) AND " + isOrphan(key) + ")",
                                moved)) {
                    throw new GemelException(
                            GemelException.Kind.BAD_ROW,
                            "the default of " + key.name() + " names no parent",
                            "The rows are deleted instead.");
                }
            });
            return true;
        } catch (GemelException failure) {
            if (failure.isTransient()) {
                throw failure;
            }
            return false;
        }
    }
}
