UPDATE gemel.node SET id = DEFAULT;
DELETE FROM gemel.log_reader;
DELETE FROM gemel.subscription;
DELETE FROM gemel.agent;
DELETE FROM gemel.event;
DELETE FROM gemel.tombstone;
DELETE FROM gemel.recheck;
