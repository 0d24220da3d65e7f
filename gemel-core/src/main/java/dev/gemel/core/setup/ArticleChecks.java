package dev.gemel.core.setup;

import dev.gemel.core.change.TableName;
import dev.gemel.core.error.Problem;
import dev.gemel.core.topology.Article;
import dev.gemel.core.topology.Publication;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What is wrong with a publication's articles, each named by its line. */
final class ArticleChecks {
    private final Installers nodes;
    private final Stock stock;
    private final Publication publication;
    private final List<Problem> problems = new ArrayList<>();

    ArticleChecks(Installers nodes, Stock stock, Publication publication) {
        this.nodes = nodes;
        this.stock = stock;
        this.publication = publication;
    }

    List<Problem> problems() {
        for (Article article : publication.articles()) {
            if (!article.isPattern()) {
                findTable(article);
            }
            if (article.where() != null || !article.columns().isEmpty()) {
                examine(article);
            }
        }
        return problems;
    }

    private void findTable(Article article) {
        String publisher = publication.publisher();
        Optional<TableName> table = stock.of(publisher).stream()
                .map(Stock.Item::name)
                .filter(article::matches)
                .findFirst();
        if (table.isPresent() && stock.isExcluded(publisher, table.get())) {
            add(
                    article,
                    "twins.exclude keeps the rows of " + article.table() + " local, so they cannot be published",
                    "Take the table out of the publication, or out of twins.exclude.");
        } else if (table.isEmpty() && stock.isKnown(publisher)) {
            add(
                    article,
                    "node " + publisher + " has no table " + article.table() + " to publish",
                    stock.of(publisher).stream()
                            .map(item -> item.name().toString())
                            .filter(name -> ownName(name).equalsIgnoreCase(ownName(article.table())))
                            .findFirst()
                            .map(similar -> "Did you mean " + similar + "?")
                            .orElse(
                                    "Name a table as schema.table, with no quotes. Views and unlogged tables cannot be articles."));
        }
    }

    private static String ownName(String table) {
        return table.substring(table.indexOf('.') + 1);
    }

    private void examine(Article article) {
        for (Stock.Item item : stock.published(publication)) {
            if (item.table().articleIn(publication).filter(article::equals).isEmpty()) {
                continue;
            }
            List<Problem> faults =
                    new ArrayList<>(nodes.installer(item.holder()).publishing().faults(article, item.name()));
            article.columns().stream()
                    .filter(column -> item.through().stream().anyMatch(earlier -> !earlier.publishes(column)))
                    .forEach(column -> faults.add(new Problem(
                            "the column " + column + " of " + item.name() + " does not reach "
                                    + publication.publisher(),
                            "Take it out of the list, or publish it to " + publication.publisher() + " too.")));
            faults.forEach(fault -> add(article, fault.message(), fault.remedy()));
            // Each partition would repeat them.
            if (!faults.isEmpty() && !article.isPattern()) {
                return;
            }
        }
    }

    private void add(Article article, String cause, String remedy) {
        problems.add(new Problem(at(article.origin()) + "publication " + publication.name() + ": " + cause, remedy));
    }

    static String at(String origin) {
        return origin.isEmpty() ? "" : origin + ": ";
    }
}
