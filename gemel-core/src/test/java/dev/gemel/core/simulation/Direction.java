package dev.gemel.core.simulation;

import dev.gemel.core.agent.Capture;
import dev.gemel.core.agent.Releaser;
import dev.gemel.core.apply.Applier;
import dev.gemel.core.apply.BatchLimits;
import dev.gemel.core.engine.ChangeSource;
import dev.gemel.core.engine.Target;
import dev.gemel.core.topology.TwinRules;
import dev.gemel.core.twin.ConflictRule;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/** The real log reader's and distribution agent's work from one node in memory to the other, a step at a time. */
final class Direction {
    final MemoryStore store = new MemoryStore();
    private final MemoryNode source;
    private final MemoryNode target;
    private final TwinRules rules;
    private final Random random;
    private final Consumer<String> failurePoint;
    private final boolean echoes;
    private Capture capture;
    private Releaser releaser;
    private Applier applier;

    Direction(
            MemoryNode source,
            MemoryNode target,
            TwinRules rules,
            Random random,
            Consumer<String> failurePoint,
            boolean echoes) {
        this.source = source;
        this.target = target;
        this.rules = rules;
        this.random = random;
        this.failurePoint = failurePoint;
        this.echoes = echoes;
    }

    void kill() {
        capture = null;
        applier = null;
    }

    private void start() {
        if (capture == null) {
            ChangeSource changes = source.source(random, failurePoint);
            Capture started = new Capture(source.name, changes, store);
            releaser = new Releaser(
                    source.name, changes, started, store.open(source.name), Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));
            applier = new Applier(
                    target(),
                    store.open(source.name),
                    rules.into(target.name),
                    new ConflictRule(rules, target.name),
                    source::rowReader,
                    new BatchLimits(1 + random.nextInt(12), 1 << 20));
            capture = started;
        }
    }

    Target target() {
        return new MemoryTarget(target, failurePoint, echoes);
    }

    void read() {
        start();
        capture.step();
    }

    void apply() {
        start();
        applier.step(Duration.ZERO);
    }

    void tidy() {
        start();
        applier.tend(true);
        target.flush();
        releaser.step(List.of(Optional.of(target.contents.progress.position())));
        store.open(source.name).trim(target.contents.progress.position(), Instant.MAX);
    }
}
