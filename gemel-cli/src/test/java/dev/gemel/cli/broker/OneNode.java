package dev.gemel.cli.broker;

import dev.gemel.cli.rig.Publications;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** Tests that share one node, which is listed only for messaging, and have two sessions in it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OneNode {
    Publications rig;
    Desk one;
    Desk other;

    Publications.Plan plan() {
        return Publications.with("solo");
    }

    @BeforeAll
    void start() {
        rig = plan().create();
        rig.sync();
    }

    @BeforeEach
    void connect() {
        one = new Desk(rig.node("solo"));
        other = new Desk(rig.node("solo"));
    }

    @AfterEach
    void disconnect() {
        one.close();
        other.close();
    }

    @AfterAll
    void stop() {
        rig.close();
    }
}
