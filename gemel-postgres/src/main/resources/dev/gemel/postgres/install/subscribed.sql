-- The tables that one-way subscriptions feed here, by their leaves. Changes to one that is not live are dropped,
-- since a copy of it is due. A table with no row is live if the whole database is published, and else not fed.
CREATE TABLE gemel.subscribed_table (
    subscription text NOT NULL,
    schema name NOT NULL,
    name name NOT NULL,
    article text NOT NULL,
    -- Empty or NULL for all.
    columns text[],
    filter text,
    live boolean NOT NULL,
    PRIMARY KEY (subscription, schema, name)
);
