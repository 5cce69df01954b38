CREATE SCHEMA IF NOT EXISTS sqlrelay;
CREATE SCHEMA IF NOT EXISTS sqlrelay_same;
GRANT USAGE ON SCHEMA sqlrelay, sqlrelay_same TO PUBLIC;
CREATE SEQUENCE IF NOT EXISTS sqlrelay.version;
GRANT SELECT ON sqlrelay.version TO PUBLIC;

CREATE OR REPLACE FUNCTION sqlrelay.raise_version() RETURNS int8 LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog
    AS $$ SELECT setval('sqlrelay.version', coalesce(pg_sequence_last_value('sqlrelay.version'), 0) + 1) $$;

-- Counting up can't go back when two do it at once, as setval could.
CREATE OR REPLACE FUNCTION sqlrelay.advance(counter regclass, target int8) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    reached int8 := coalesce(pg_sequence_last_value(counter), nextval(counter));
BEGIN
    IF target - reached > 10000 THEN
        reached := setval(counter, target);
    END IF;
    WHILE reached < target LOOP
        reached := nextval(counter);
    END LOOP;
END $$;

-- It waits for one lock while it holds none of the others, and so closes no cycle. Only if that starves does it take them in order.
CREATE OR REPLACE FUNCTION sqlrelay.lock_all(class int, keys int[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    awaited int := keys[1];
BEGIN
    FOR attempt IN 1..100 LOOP
        BEGIN
            PERFORM pg_advisory_xact_lock(class, awaited);
            FOREACH awaited IN ARRAY keys LOOP
                IF NOT pg_try_advisory_xact_lock(class, awaited) THEN
                    RAISE object_in_use;
                END IF;
            END LOOP;
            RETURN;
        EXCEPTION WHEN object_in_use THEN
        END;
    END LOOP;
    PERFORM pg_advisory_xact_lock(class, key) FROM unnest(keys) key;
END $$;

CREATE OR REPLACE FUNCTION sqlrelay.settle() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    awaited text[] := ARRAY(SELECT gid FROM pg_prepared_xacts WHERE database = current_database() AND gid ~ '^sqlrelay[^@]*$');
    deadline timestamptz := pg_catalog.clock_timestamp() + interval '10 s';
BEGIN
    WHILE EXISTS (SELECT FROM pg_prepared_xacts WHERE gid = ANY (awaited)) LOOP
        IF pg_catalog.clock_timestamp() > deadline THEN
            RAISE lock_not_available USING MESSAGE = 'an earlier transaction is still prepared on one of the copies';
        END IF;
        PERFORM pg_sleep(0.001);
    END LOOP;
END $$;

-- The stand-ins read what the relay has set for the transaction, alike on every copy. The usual ones are in PL/pgSQL,
-- because a body in SQL is parsed again for each statement that calls it.
CREATE OR REPLACE FUNCTION sqlrelay.moment(setting text) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$ BEGIN
    RETURN coalesce(
        timestamptz 'epoch' + nullif(current_setting(setting, true), '')::int8 * interval '1 microsecond',
        pg_catalog.now());
END $$;
CREATE OR REPLACE FUNCTION sqlrelay.draw() RETURNS text LANGUAGE sql
    AS $$ SELECT set_config('sqlrelay.seed', encode(sha256(current_setting('sqlrelay.seed')::bytea), 'hex'), true) $$;

CREATE OR REPLACE FUNCTION sqlrelay_same.now() RETURNS timestamptz LANGUAGE plpgsql STABLE
    AS $$ BEGIN RETURN sqlrelay.moment('sqlrelay.now'); END $$;
CREATE OR REPLACE FUNCTION sqlrelay_same.transaction_timestamp() RETURNS timestamptz LANGUAGE sql STABLE
    AS $$ SELECT sqlrelay.moment('sqlrelay.now') $$;
CREATE OR REPLACE FUNCTION sqlrelay_same.statement_timestamp() RETURNS timestamptz LANGUAGE sql STABLE
    AS $$ SELECT sqlrelay.moment('sqlrelay.clock') $$;
CREATE OR REPLACE FUNCTION sqlrelay_same.clock_timestamp() RETURNS timestamptz LANGUAGE sql STABLE
    AS $$ SELECT sqlrelay.moment('sqlrelay.clock') $$;
CREATE OR REPLACE FUNCTION sqlrelay_same."current_timestamp"(digits int = 6) RETURNS timestamptz LANGUAGE sql STABLE
    AS $$ SELECT pg_catalog.timestamptz(sqlrelay_same.now(), least(digits, 6)) $$;
CREATE OR REPLACE FUNCTION sqlrelay_same."localtimestamp"(digits int = 6) RETURNS timestamp LANGUAGE sql STABLE
    AS $$ SELECT sqlrelay_same."current_timestamp"(digits)::timestamp $$;
CREATE OR REPLACE FUNCTION sqlrelay_same."current_time"(digits int = 6) RETURNS timetz LANGUAGE sql STABLE
    AS $$ SELECT sqlrelay_same."current_timestamp"(digits)::timetz $$;
CREATE OR REPLACE FUNCTION sqlrelay_same."localtime"(digits int = 6) RETURNS time LANGUAGE sql STABLE
    AS $$ SELECT sqlrelay_same."current_timestamp"(digits)::time $$;
CREATE OR REPLACE FUNCTION sqlrelay_same."current_date"() RETURNS date LANGUAGE sql STABLE
    AS $$ SELECT sqlrelay_same.now()::date $$;

CREATE OR REPLACE FUNCTION sqlrelay_same.random() RETURNS float8 LANGUAGE sql
    AS $$ SELECT ('x' || left(sqlrelay.draw(), 13))::bit(52)::int8 / 4503599627370496::float8 $$;
CREATE OR REPLACE FUNCTION sqlrelay_same.gen_random_uuid() RETURNS uuid LANGUAGE sql
    AS $$ SELECT overlay(overlay(left(sqlrelay.draw(), 32) PLACING '4' FROM 13) PLACING 'a' FROM 17)::uuid $$;
CREATE OR REPLACE FUNCTION sqlrelay_same.uuid_generate_v4() RETURNS uuid LANGUAGE sql
    AS $$ SELECT sqlrelay_same.gen_random_uuid() $$;

-- Listeners are on the lead, and a transaction that has notified can't be prepared.
CREATE OR REPLACE FUNCTION sqlrelay_same.pg_notify(channel text, payload text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('sqlrelay.silent', true) IS DISTINCT FROM 'on' THEN
        PERFORM pg_catalog.pg_notify(channel, payload);
    END IF;
END $$;

CREATE TABLE IF NOT EXISTS sqlrelay.copies (id int PRIMARY KEY, roster text NOT NULL);
