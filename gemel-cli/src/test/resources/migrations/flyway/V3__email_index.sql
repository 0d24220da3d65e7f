CREATE UNIQUE INDEX CONCURRENTLY account_email ON account (lower(email));
