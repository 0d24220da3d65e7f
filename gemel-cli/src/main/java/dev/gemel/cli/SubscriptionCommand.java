package dev.gemel.cli;

import dev.gemel.core.control.Access;
import dev.gemel.core.control.NotificationOrders;
import dev.gemel.core.control.Orders;
import dev.gemel.core.topology.Subscription;
import java.util.concurrent.Callable;
import picocli.CommandLine.Parameters;

/** A command that acts on one subscription or notification. */
abstract class SubscriptionCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "SUBSCRIPTION",
            description = "Such as east-to-west, or a notification, as `gemel status` lists it.")
    private String name = "";

    final Context context;

    SubscriptionCommand(Context context) {
        this.context = context;
    }

    abstract void act(Orders orders, Subscription subscription) throws InterruptedException;

    abstract void act(NotificationOrders orders);

    @Override
    public final Integer call() throws InterruptedException {
        NotificationOrders notification = new NotificationOrders(context.topology(), name);
        if (notification.exists()) {
            act(notification);
            return Exit.FINE;
        }
        Orders orders = new Orders(context.topology());
        Subscription subscription = orders.subscription(name);
        new Access(context.topology()).require(subscription);
        act(orders, subscription);
        return Exit.FINE;
    }
}
