-- Keeps the twins' generated keys apart. A sequence of step 1 or -1 is interleaved: its step doubles, the first twin
-- draws odd values and the second even ones. Any other keeps its step, which applications use as the size of a pool,
-- and draws from alternating stripes of its range.

-- The armed sequences, with the step and the start that their owner gave them.
CREATE TABLE gemel.sequence (
    relid regclass PRIMARY KEY,
    increment bigint NOT NULL,
    start bigint NOT NULL,
    armed_start bigint NOT NULL
);

CREATE FUNCTION gemel.armed_increment(original bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN CASE WHEN original IN (1, -1) THEN 2 * original ELSE original END;

-- Where a pooled sequence's stripes begin and how wide they are, counted in its own direction. Eight stripes fit into
-- an int, because a bigint sequence often feeds an int column.
CREATE FUNCTION gemel.stripes(s pg_sequence, OUT base numeric, OUT width numeric)
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    step numeric := abs(s.seqincrement::numeric);
    low numeric := CASE WHEN s.seqincrement > 0 THEN s.seqmin ELSE -s.seqmax::numeric END;
    high numeric := CASE WHEN s.seqincrement > 0 THEN s.seqmax ELSE -s.seqmin::numeric END;
BEGIN
    base := CASE WHEN low <= 1 AND high > 0 THEN 0 ELSE low END;
    width := least(greatest(268435456, step * 4096), div(high - base + 1, 8));
    IF width < step * 16 THEN
        width := greatest(div(high - base + 1, 2), 1);
    END IF;
END $$;

-- The first value from `wanted` on that this twin may draw; `wanted` itself if the range has no such value left.
CREATE FUNCTION gemel.own_value(s pg_sequence, interleaved boolean, twin_rank int, wanted numeric) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    direction int := sign(s.seqincrement);
    step numeric := abs(s.seqincrement::numeric);
    at numeric := wanted * direction;
    base numeric;
    width numeric;
    stripe numeric;
BEGIN
    IF interleaved THEN
        at := at + CASE WHEN abs(at) % 2 = twin_rank THEN 1 ELSE 0 END;
    ELSE
        SELECT * INTO base, width FROM gemel.stripes(s);
        stripe := div(greatest(at - base, 0), width);
        IF stripe % 2 <> twin_rank THEN
            stripe := stripe + 1;
        -- The last eighth is a reserve for the time when no keeper runs.
        ELSIF at + step > base + (stripe + 1) * width - div(width, 8) THEN
            stripe := stripe + 2;
        END IF;
        -- A pool may lie below its value, so a stripe's first step stays free.
        IF stripe > 0 THEN
            at := at + step * div(greatest(base + stripe * width + step - at, 0) + step - 1, step);
        END IF;
    END IF;
    RETURN CASE WHEN at * direction BETWEEN s.seqmin AND s.seqmax THEN at * direction ELSE wanted END;
END $$;

-- The value that nextval would give, and the least that is unused. Calling nextval would change the user's lastval().
CREATE FUNCTION gemel.sequence_state(s pg_sequence, interleaved boolean, OUT upcoming numeric, OUT unused numeric)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    last numeric;
    called boolean;
BEGIN
    EXECUTE format('SELECT last_value, is_called FROM %s WHERE tableoid = $1', s.seqrelid::regclass)
        INTO STRICT last, called USING s.seqrelid;
    upcoming := last + CASE WHEN called THEN s.seqincrement ELSE 0 END;
    unused := CASE WHEN called AND interleaved THEN last + sign(s.seqincrement)::int ELSE upcoming END;
END $$;

-- LIKE ... INCLUDING IDENTITY copies an armed definition, and leaves no other trace of its model than the columns.
CREATE FUNCTION gemel.sequence_model(s pg_sequence) RETURNS gemel.sequence
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own pg_attribute;
    model gemel.sequence;
BEGIN
    SELECT a.* INTO own
    FROM pg_depend d JOIN pg_attribute a ON (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
    WHERE d.classid = 'pg_class'::regclass AND d.objid = s.seqrelid AND d.deptype = 'i';
    IF FOUND AND s.seqincrement NOT IN (1, -1) THEN
        SELECT g.* INTO model
        FROM gemel.sequence g
        JOIN pg_sequence m ON m.seqrelid = g.relid
        JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = m.seqrelid AND d.deptype = 'i'
        JOIN pg_attribute a ON (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
        WHERE (m.seqincrement, m.seqcache, a.attname) = (s.seqincrement, s.seqcache, own.attname)
          -- Armed starts differ between the twins, which must agree on whether a sequence is interleaved.
          AND (g.increment IN (1, -1) OR m.seqstart = s.seqstart)
          AND NOT EXISTS (
              SELECT attname FROM pg_attribute WHERE attrelid = a.attrelid AND attnum > 0 AND NOT attisdropped
              EXCEPT SELECT attname FROM pg_attribute WHERE attrelid = own.attrelid)
        ORDER BY abs(g.increment::numeric), m.seqstart <> s.seqstart LIMIT 1;
    END IF;
    RETURN model;
END $$;

-- Gives a sequence its owner's step and start again. It goes on from where it stands.
CREATE FUNCTION gemel.disarm_sequence(relid oid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    s pg_sequence;
    known gemel.sequence;
    upcoming numeric;
BEGIN
    DELETE FROM gemel.sequence g WHERE g.relid = disarm_sequence.relid RETURNING * INTO known;
    SELECT * INTO s FROM pg_sequence WHERE seqrelid = known.relid;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    IF s.seqincrement <> gemel.armed_increment(known.increment) THEN
        known.increment := s.seqincrement;
    END IF;
    IF s.seqstart <> known.armed_start OR known.start NOT BETWEEN s.seqmin AND s.seqmax THEN
        known.start := s.seqstart;
    END IF;
    IF (s.seqincrement, s.seqstart) <> (known.increment, known.start) THEN
        -- The first statement locks out nextval. The value just after the last one may be the twin's.
        EXECUTE format('ALTER SEQUENCE %s START WITH %s', known.relid, known.start);
        upcoming := (gemel.sequence_state(s, false)).upcoming;
        EXECUTE format('ALTER SEQUENCE %s INCREMENT BY %s', known.relid, known.increment)
            || CASE WHEN upcoming BETWEEN s.seqmin AND s.seqmax THEN ' RESTART WITH ' || upcoming ELSE '' END;
    END IF;
END $$;

-- Call it through gemel.run_own, or the event triggers arm each sequence again.
CREATE FUNCTION gemel.disarm_sequences() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM gemel.disarm_sequence(relid) FROM gemel.sequence ORDER BY relid;
END $$;

-- Arms a new or altered sequence. A step or a start other than the armed one is the owner's new choice.
CREATE FUNCTION gemel.arm_sequence(relid oid) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rank int := (SELECT twin_rank FROM gemel.node);
    s pg_sequence;
    known gemel.sequence;
    armed gemel.sequence;
    interleaved boolean;
    state record;
    own numeric;
BEGIN
    SELECT q.* INTO s FROM pg_sequence q JOIN pg_class c ON c.oid = q.seqrelid
    WHERE q.seqrelid = relid AND c.relpersistence <> 't' AND c.relnamespace <> 'gemel'::regnamespace;
    IF NOT FOUND OR rank IS NULL THEN
        RETURN;
    ELSIF s.seqcycle THEN
        PERFORM gemel.disarm_sequence(relid);
        RETURN;
    END IF;

    SELECT * INTO known FROM gemel.sequence g WHERE g.relid = s.seqrelid;
    armed := CASE WHEN FOUND THEN known ELSE gemel.sequence_model(s) END;
    armed.relid := s.seqrelid;
    IF s.seqincrement IS DISTINCT FROM gemel.armed_increment(armed.increment) THEN
        armed.increment := s.seqincrement;
    END IF;
    IF s.seqstart IS DISTINCT FROM armed.armed_start OR armed.start NOT BETWEEN s.seqmin AND s.seqmax THEN
        armed.start := s.seqstart;
    END IF;
    interleaved := armed.increment IN (1, -1);
    armed.armed_start := gemel.own_value(s, interleaved, rank, armed.start);
    IF armed IS DISTINCT FROM known THEN
        INSERT INTO gemel.sequence SELECT armed.* ON CONFLICT ON CONSTRAINT sequence_pkey DO UPDATE
        SET increment = armed.increment, start = armed.start, armed_start = armed.armed_start;
    END IF;

    state := gemel.sequence_state(s, interleaved);
    IF (s.seqincrement, s.seqstart, state.upcoming) = (gemel.armed_increment(armed.increment), armed.armed_start,
                                                       gemel.own_value(s, interleaved, rank, state.upcoming)) THEN
        RETURN;
    END IF;
    -- This also locks out nextval, so that the state read next stands still.
    EXECUTE format('ALTER SEQUENCE %s INCREMENT BY %s START WITH %s',
                   armed.relid, gemel.armed_increment(armed.increment), armed.armed_start);
    s.seqincrement := gemel.armed_increment(armed.increment);
    state := gemel.sequence_state(s, interleaved);
    own := gemel.own_value(s, interleaved, rank, state.unused);
    IF own <> state.upcoming AND own BETWEEN s.seqmin AND s.seqmax THEN
        EXECUTE format('ALTER SEQUENCE %s RESTART WITH %s', armed.relid, own);
    END IF;
END $$;

-- Arms the copy of a sequence that was armed in its source, given the step and the start in the source's gemel.sequence.
CREATE FUNCTION gemel.arm_sequence_copy(relid oid, increment bigint, start bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM gemel.sequence g WHERE g.relid = arm_sequence_copy.relid;
    INSERT INTO gemel.sequence SELECT seqrelid, increment, start, seqstart FROM pg_sequence WHERE seqrelid = relid;
    PERFORM gemel.arm_sequence(relid);
END $$;

-- Takes the lock that keeps nextval out, if the session's lock_timeout allows. Only ALTER SEQUENCE takes it.
CREATE FUNCTION gemel.try_lock_sequence(s pg_sequence) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM gemel.run_own(format('ALTER SEQUENCE %s NO CYCLE', s.seqrelid::regclass));
    -- The owner may have altered it while this waited.
    IF NOT EXISTS (SELECT FROM pg_sequence q WHERE q = s) THEN
        RAISE lock_not_available;
    END IF;
    RETURN true;
EXCEPTION WHEN lock_not_available OR deadlock_detected OR insufficient_privilege THEN
    RETURN false;
END $$;

-- Moves a sequence forward until its next value is this twin's own and lies beyond `past`, which is counted in the
-- sequence's direction. For the keeper's session only: it draws values.
CREATE FUNCTION gemel.advance_sequence(relid oid, past bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rank int := (SELECT twin_rank FROM gemel.node);
    interleaved boolean := (SELECT g.increment IN (1, -1) FROM gemel.sequence g WHERE g.relid = advance_sequence.relid);
    s pg_sequence;
    direction int;
    state record;
    target numeric;
    draws numeric;
    drawable boolean;
    locked boolean;
BEGIN
    SELECT * INTO s FROM pg_sequence WHERE seqrelid = relid;
    IF NOT FOUND OR interleaved IS NULL THEN
        RETURN;
    END IF;
    direction := sign(s.seqincrement);
    LOOP
        state := gemel.sequence_state(s, interleaved);
        target := gemel.own_value(s, interleaved, rank, direction * greatest(
            direction * state.unused, past + CASE WHEN interleaved THEN 1 ELSE abs(s.seqincrement::numeric) END));
        IF target = state.upcoming OR target NOT BETWEEN s.seqmin AND s.seqmax THEN
            RETURN;
        END IF;
        draws := ceil((target - state.upcoming) / s.seqincrement);
        drawable := interleaved AND s.seqcache = 1 AND (target - state.upcoming) % s.seqincrement = 0;
        -- Drawing needs no lock and cannot go backwards, whoever else draws.
        IF drawable AND draws <= (CASE WHEN locked IS NULL THEN 50000 WHEN locked THEN 0 ELSE 1000000 END) THEN
            FOR i IN 1..draws LOOP
                EXIT WHEN (nextval(relid) + s.seqincrement::numeric - target) * direction >= 0;
            END LOOP;
            RETURN;
        END IF;
        EXIT WHEN locked IS NOT NULL;
        locked := gemel.try_lock_sequence(s);
    END LOOP;

    IF NOT locked AND draws <= 1000000 THEN
        -- Without the lock, only a leap outruns the others who draw. Cached values are out of order anyway.
        IF interleaved AND (target - state.upcoming) % 2 = 0 AND draws <= s.seqcache * 1000::numeric THEN
            RETURN;
        END IF;
        target := gemel.own_value(s, interleaved, rank, target + s.seqincrement
            * least(50000, div(s.seqmax::numeric - s.seqmin, 256 * abs(s.seqincrement::numeric))));
    END IF;
    IF target - s.seqincrement BETWEEN s.seqmin AND s.seqmax THEN
        PERFORM setval(relid, (target - s.seqincrement)::bigint);
    ELSIF target BETWEEN s.seqmin AND s.seqmax THEN
        PERFORM setval(relid, target::bigint, false);
    END IF;
END $$;
