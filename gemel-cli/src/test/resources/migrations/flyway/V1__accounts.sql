CREATE TYPE plan AS ENUM ('free');
CREATE TABLE account (id bigserial PRIMARY KEY, email varchar(80) NOT NULL, plan plan NOT NULL DEFAULT 'free');
INSERT INTO account (email) VALUES ('Ada@example.org'), ('bob@example.org');
