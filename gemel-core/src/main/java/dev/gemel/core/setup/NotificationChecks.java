package dev.gemel.core.setup;

import dev.gemel.core.change.TableName;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Article;
import dev.gemel.core.topology.Notification;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What is wrong with a notification's tables and its condition, each named by its line. */
record NotificationChecks(Installers nodes, Stock stock, Notification notification) {
    List<Problem> problems() {
        List<Problem> problems = new ArrayList<>();
        for (Article article : notification.tables()) {
            if (!article.isPattern()) {
                lack(article).forEach(problem -> problems.add(at(article.origin(), problem)));
            }
            if (article.where() != null) {
                faults(article).forEach(problem -> problems.add(at(notification.conditionOrigin(), problem)));
            }
        }
        return problems;
    }

    /** The tables with rows that must be captured. */
    List<TableName> leaves() {
        return notification.tables().stream()
                .flatMap(this::captured)
                .filter(item -> item.table().leaf())
                .map(Stock.Item::name)
                .toList();
    }

    private Stream<Stock.Item> captured(Article article) {
        return stock.of(notification.node()).stream()
                .filter(item -> item.table().names().stream().anyMatch(article::matches))
                .filter(item -> !stock.isExcluded(notification.node(), item.name()));
    }

    private List<Problem> lack(Article article) {
        String node = notification.node();
        if (!stock.isKnown(node) || captured(article).findAny().isPresent()) {
            return List.of();
        }
        return List.of(
                stock.of(node).stream().map(Stock.Item::name).anyMatch(article::matches)
                        ? new Problem(
                                "twins.exclude keeps the changes of " + article.table() + " from being captured",
                                "Take the table out of the notification, or out of twins.exclude.")
                        : new Problem(
                                "node " + node + " has no table " + article.table(),
                                "Name a table as schema.table, with no quotes. Views and unlogged tables have no changes to send."));
    }

    /** Those of the first table that has any, since the others would repeat them. */
    private List<Problem> faults(Article article) {
        return captured(article)
                .map(item -> nodes.installer(item.holder()).publishing().faults(article, item.name()))
                .filter(faults -> !faults.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    private Problem at(String origin, Problem problem) {
        return new Problem(
                ArticleChecks.at(origin) + "notification " + notification.name() + ": " + problem.message(),
                problem.remedy());
    }
}
