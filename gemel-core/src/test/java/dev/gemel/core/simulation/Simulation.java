package dev.gemel.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gemel.core.apply.Repairer;
import dev.gemel.core.error.GemelException;
import dev.gemel.core.topology.TwinRules;
import dev.gemel.core.verify.RecheckPass;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** Twins in memory under the real agents, with every choice drawn from one seed. */
final class Simulation {
    private static final int STEPS = 120;
    private static final int MOST_ROUNDS = 2000;
    private static final long[] SKEWS = {0, 3, -3, 40, -40, 100_000, -100_000};

    /** What is written, and which parts of Gemel take part. */
    record Setting(
            List<Application.Write> writes, TwinRules rules, boolean recheck, boolean tombstones, boolean echoes) {}

    final MemoryNode first;
    final MemoryNode second;
    final Application application;
    private final Setting setting;
    private final Random random;
    private final List<Direction> directions;
    private long now = 1_000_000;
    private boolean calm;

    Simulation(Setting setting, long seed) {
        this.setting = setting;
        // Neighbouring seeds would otherwise start with nearly the same numbers.
        random = new Random(new java.util.SplittableRandom(seed).nextLong());
        long skew = SKEWS[random.nextInt(SKEWS.length)];
        first = new MemoryNode("a", () -> ++now, new UUID(0, 1), new UUID(0, 2));
        second = new MemoryNode("b", () -> ++now + skew, new UUID(0, 2), new UUID(0, 1));
        directions = List.of(
                new Direction(first, second, setting.rules(), random, this::mayFail, setting.echoes()),
                new Direction(second, first, setting.rules(), random, this::mayFail, setting.echoes()));
        application = new Application(random, setting.writes(), setting.tombstones());
    }

    void run() {
        for (int i = 0; i < STEPS; i++) {
            surviving(() -> step(true));
        }
        calm = true;
        assertThat(barrier()).as("tokens arrive").isTrue();
        for (int i = 0;
                setting.recheck() && !(first.contents.rechecks.isEmpty() && second.contents.rechecks.isEmpty());
                i++) {
            assertThat(i).as("passes of the recheck").isLessThan(20);
            recheck();
        }
        assertThat(barrier()).as("tokens arrive").isTrue();
    }

    private void step(boolean mayRecheck) {
        Direction direction = directions.get(random.nextInt(2));
        int dice = random.nextInt(100);
        if (dice < 30) {
            if (!calm && (mayRecheck || dice < 8)) {
                application.transact(random.nextBoolean() ? first : second);
            }
        } else if (dice < 60) {
            direction.read();
        } else if (dice < 88) {
            direction.apply();
        } else if (dice < 95) {
            direction.tidy();
        } else if (!calm && mayRecheck) {
            disturb(dice, direction);
        }
    }

    private void disturb(int dice, Direction direction) {
        if (dice < 98) {
            if (setting.recheck()) {
                recheck();
            }
            return;
        }
        if (dice == 98) {
            direction.store.cutPower();
        } else {
            (random.nextBoolean() ? first : second).crash();
        }
        directions.forEach(Direction::kill);
    }

    private void recheck() {
        new RecheckPass(twin(first, directions.get(1)), twin(second, directions.get(0)), this::barrier).run();
    }

    private static RecheckPass.Twin twin(MemoryNode node, Direction into) {
        MemoryInspector inspector = new MemoryInspector(node);
        return new RecheckPass.Twin(
                node.asNode(), inspector, inspector, () -> new Repairer(node.name, subscription -> into.target()));
    }

    /** The application goes on writing while the tokens travel. */
    private boolean barrier() {
        UUID forth = first.sendToken();
        UUID back = second.sendToken();
        for (int i = 0; i < MOST_ROUNDS; i++) {
            if (second.contents.tokens.contains(forth) && first.contents.tokens.contains(back)) {
                return true;
            }
            step(false);
        }
        return false;
    }

    private void mayFail(String point) {
        boolean lock = point.equals("waiting for a lock");
        if (!calm && random.nextInt(point.equals("while reading") ? 200 : 25) == 0) {
            throw new GemelException(lock ? GemelException.Kind.BUSY : GemelException.Kind.UNAVAILABLE, point, "");
        }
    }

    private void surviving(Runnable work) {
        try {
            work.run();
        } catch (GemelException failure) {
            if (failure.kind() != GemelException.Kind.UNAVAILABLE) {
                throw failure;
            }
            directions.forEach(Direction::kill);
        }
    }
}
