package dev.gemel.postgres.articles;

import dev.gemel.postgres.connect.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Reconciles an object's parts three ways: what is wanted, what the subscriber has, and what was wanted before. Only
 * what was wanted before is ever taken away, so the subscriber's own indexes and grants stay.
 */
final class Parts {
    private static final int HAS_MAINTAIN = 17;

    private final Workbench bench;
    private final Ledger ledger;
    private final Pass pass;

    Parts(Workbench bench, Ledger ledger, Pass pass) {
        this.bench = bench;
        this.ledger = ledger;
        this.pass = pass;
    }

    /** Follows renames, and takes away what is gone or changed. Returns the parts that are Gemel's from now on. */
    List<Part> trim(Item before, Item wanted, Item described) {
        Item have = described;
        List<Part> renamed = new ArrayList<>();
        for (Part old : before.parts()) {
            Part now = wanted.parts().stream()
                    .filter(part -> part.is(old.kind()) && part.id().equals(old.id()) && inScope(part))
                    .findFirst()
                    .orElse(old);
            if (have.part(now).isEmpty()
                    && have.part(old).filter(had -> rename(described, had, now)).isPresent()) {
                have = bench.describe(have.id());
            }
            renamed.add(old.named(now.name()));
        }
        List<Part> ours =
                new ArrayList<>(wanted.parts().stream().filter(this::inScope).toList());
        List<Part> doomed = new ArrayList<>();
        Item was = before.with(renamed);
        for (Part had : have.parts()) {
            Part old = was.part(had).orElse(null);
            Part now = wanted.part(had).orElse(null);
            if (old == null) {
                continue;
            }
            if (!inScope(had) || (now == null && !pass.dropsParts())) {
                ours.add(old);
            } else if (!had.inherited() && (now == null || differs(old, now, had))) {
                doomed.add(0, had);
            }
        }
        doomed.forEach(part -> unmake(described, part));
        return ours;
    }

    /** Versions word one definition differently, and a rename changes the words of all that refers to the name. */
    private static boolean differs(Part old, Part now, Part had) {
        return !now.make().equals(had.make())
                && !(now.make().equals(old.make()) && now.needs().equals(old.needs()));
    }

    private boolean inScope(Part part) {
        return pass.onlyParts().map(part::is).orElse(true);
    }

    private boolean rename(Item have, Part had, Part now) {
        if (had.rename() != null) {
            bench.runAsGemel(have, had.rename() + Sql.name(now.name()));
        }
        return had.rename() != null;
    }

    void unmake(Item have, Part part) {
        if (part.unmake() != null && part.mayHaveOtherOwner()) {
            bench.runAsGemel(have, part.unmake());
        } else if (part.unmake() != null) {
            bench.run(have, part.unmake());
        }
    }

    /** PostgreSQL lets everyone use a new routine or type. */
    void revokeDefaults(Item wanted, Item have) {
        have.parts().stream()
                .filter(part -> part.is(Part.GRANT)
                        && part.roles().isEmpty()
                        && wanted.part(part).isEmpty())
                .forEach(part -> unmake(have, part));
    }

    /** Makes those of the wanted parts that are missing. */
    void make(Item wanted, String local, Predicate<Part> which) {
        List<Part> chosen = wanted.parts().stream().filter(which).toList();
        if (chosen.isEmpty()) {
            return;
        }
        Item have = bench.describe(local);
        List<Part> postponed = new ArrayList<>();
        for (Part part : chosen) {
            // PostgreSQL gives a new partition its parent's indexes, under names of its own choosing.
            Optional<Part> twin = have.parts().stream()
                    .filter(had -> had.is(part.kind())
                            && had.under() != null
                            && had.under().equals(part.under())
                            && !had.name().equals(part.name()))
                    .findFirst();
            if (twin.isPresent() && rename(have, twin.get(), part)) {
                have = bench.describe(local);
            }
            Part had = have.part(part).orElse(null);
            if (had != null
                    && (had.unmake() != null || had.inherited() || had.make().equals(part.make()))) {
                continue;
            } else if (!isPossible(part) || postponed.stream().anyMatch(part::isAbout)) {
                postponed.add(part);
                continue;
            }
            if (part.is(Part.COMMENT)) {
                bench.runAsGemel(have, part.make());
                continue;
            }
            bench.provideRoles(have, part.roles());
            bench.run(new Workbench.Task(
                    have,
                    have.owner(),
                    part.make(),
                    part.needs(),
                    part.takesNameInSchema(),
                    rightsFor(have.owner(), part),
                    Map.of()));
        }
    }

    private boolean isPossible(Part part) {
        if (part.is(Part.GRANT)) {
            return !part.name().startsWith("MAINTAIN ") || bench.session().majorVersion() >= HAS_MAINTAIN;
        }
        return !part.is(Part.FOREIGN_KEY)
                || part.needs().stream()
                        .filter(Item.Need::relation)
                        .map(Item.Need::id)
                        .distinct()
                        .allMatch(id -> ledger.find(id)
                                .filter(table -> pass.isFilled(table.item()))
                                .isPresent());
    }

    /** A foreign key takes a right on the table that it refers to, and a trigger one on its function. */
    private List<Workbench.Right> rightsFor(String role, Part part) {
        return part.needs().stream()
                .filter(need -> part.is(Part.FOREIGN_KEY)
                        ? need.relation()
                        : part.isCode() && need.id().startsWith("pg_proc:"))
                .map(Item.Need::id)
                .distinct()
                .flatMap(id -> ledger.find(id).stream())
                .map(entry -> part.isCode()
                        ? new Workbench.Right(
                                role,
                                "EXECUTE",
                                "function",
                                bench.describe(entry.local()).identity())
                        : new Workbench.Right(
                                role, "REFERENCES", "table", entry.item().identity()))
                .toList();
    }
}
