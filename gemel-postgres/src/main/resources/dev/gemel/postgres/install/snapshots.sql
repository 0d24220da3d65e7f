-- What the snapshot agent of each one-way subscription has done here, and has to do.

CREATE TABLE gemel.snapshot (
    subscription text PRIMARY KEY,
    -- The articles, and the publisher's excluded tables, of the last whole copy. NULL until there is one.
    articles text,
    exclude text[] NOT NULL DEFAULT '{}',
    -- Whether the copy under way may replace whatever is here.
    overwrites boolean NOT NULL DEFAULT false,
    -- A digest of the schema that an unfinished copy of a whole database has made. It resumes under no other.
    schema_digest text
);

-- Digests of the statements after the rows, such as index builds, that the unfinished copy has run.
CREATE TABLE gemel.snapshot_step (
    subscription text,
    digest text,
    PRIMARY KEY (subscription, digest)
);

-- Tables to copy again; no name stands for everything. The agent takes these up, so ordering needs no lock.
CREATE TABLE gemel.snapshot_order (
    subscription text NOT NULL,
    schema name,
    name name
);

-- Tables that a subscription fed once. Their rows are an old copy, which a later subscription may replace.
CREATE TABLE gemel.released_table (relid regclass PRIMARY KEY);
