package dev.gemel.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gemel.core.control.NodeStatus;
import dev.gemel.core.control.Status;
import dev.gemel.core.control.SubscriptionStatus;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Subscription;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class MonitorTest {
    private final HttpClient client = HttpClient.newHttpClient();
    private final AtomicReference<Status> status =
            new AtomicReference<>(status(SubscriptionStatus.State.RUNNING, null));

    private static Status status(SubscriptionStatus.State state, Problem problem) {
        return new Status(
                List.of(new NodeStatus("a", "somewhere", NodeStatus.State.READY, 0, true, 0, 0, 0, List.of())),
                List.of(new SubscriptionStatus(
                        new Subscription("a-to-b", "a", "b"), state, null, 0, problem, List.of())));
    }

    private HttpResponse<String> ask(String method, int port) throws Exception {
        return client.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/health"))
                        .method(method, HttpRequest.BodyPublishers.noBody())
                        .timeout(Duration.ofSeconds(1))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void takesItsPortOnceThatIsFreeAndFollowsTheStatus() throws Exception {
        ServerSocket squatter = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        int port = squatter.getLocalPort();
        try (Monitor monitor = Monitor.start(InetSocketAddress.createUnresolved("127.0.0.1", port), status::get)) {
            try (squatter) {
                assertThatThrownBy(() -> ask("GET", port)).isInstanceOf(IOException.class);
            }
            await().atMost(Duration.ofSeconds(30))
                    .ignoreExceptions()
                    .until(() -> ask("GET", port).statusCode() == 200);

            status.set(status(SubscriptionStatus.State.BLOCKED, new Problem("a row's secret", "mend it")));

            await().until(() -> ask("HEAD", port).statusCode() == 503);
            assertThat(ask("GET", port).body()).isEqualTo("""
                    {"healthy":false,"problems":1,"nodes":{"a":"ready"},"subscriptions":{"a-to-b":"blocked"}}
                    """);
        }
        assertThatThrownBy(() -> ask("GET", port)).isInstanceOf(IOException.class);
    }
}
