ALTER TABLE account ADD token uuid NOT NULL DEFAULT gen_random_uuid(), ADD created timestamptz NOT NULL DEFAULT now();
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_constraint WHERE conname = 'one_token') THEN
        ALTER TABLE account ADD CONSTRAINT one_token UNIQUE (token);
    END IF;
END $$;
ALTER TYPE plan ADD VALUE 'paid';
