package dev.gemel.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The figures of repeated runs, by name. */
final class Samples {
    private final Map<String, List<Double>> figures = new HashMap<>();

    void add(String name, double figure) {
        figures.computeIfAbsent(name, _name -> new ArrayList<>()).add(figure);
        System.err.printf(Locale.ROOT, "  %s: %.2f%n", name, figure);
    }

    void add(Contender contender, String name, double figure) {
        add((contender instanceof Gemel ? "Gemel " : "native ") + name, figure);
    }

    double median(String name) {
        return percentile(requireNonNull(figures.get(name), name), 50);
    }

    double most(String name) {
        return percentile(requireNonNull(figures.get(name), name), 100);
    }

    static double percentile(List<Double> figures, int percent) {
        return figures.stream().sorted().toList().get(Math.min(figures.size() - 1, figures.size() * percent / 100));
    }

    Report.Duel duel(String work, String name, String unit, double goal) {
        return new Report.Duel(work, unit, median("native " + name), median("Gemel " + name), goal);
    }
}
