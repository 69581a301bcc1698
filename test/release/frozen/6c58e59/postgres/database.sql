SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA pgboss;

CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA public;

CREATE TYPE pgboss.job_state AS ENUM (
    'created',
    'retry',
    'active',
    'completed',
    'cancelled',
    'failed'
);

CREATE FUNCTION pgboss.create_queue(queue_name text, options jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
    DECLARE
      tablename varchar := CASE WHEN options->>'partition' = 'true'
                            THEN 'j' || encode(sha224(queue_name::bytea), 'hex')
                            ELSE 'job_common'
                            END;
      queue_created_on timestamptz;
    BEGIN

      WITH q as (
        INSERT INTO pgboss.queue (
          name,
          policy,
          retry_limit,
          retry_delay,
          retry_backoff,
          retry_delay_max,
          expire_seconds,
          retention_seconds,
          deletion_seconds,
          warning_queued,
          dead_letter,
          partition,
          table_name,
          heartbeat_seconds,
          notify,
          created_on,
          updated_on
        )
        VALUES (
          queue_name,
          options->>'policy',
          COALESCE((options->>'retryLimit')::int, 2),
          COALESCE((options->>'retryDelay')::int, 0),
          COALESCE((options->>'retryBackoff')::bool, false),
          (options->>'retryDelayMax')::int,
          COALESCE((options->>'expireInSeconds')::int, 900),
          COALESCE((options->>'retentionSeconds')::int, 1209600),
          COALESCE((options->>'deleteAfterSeconds')::int, 604800),
          COALESCE((options->>'warningQueueSize')::int, 0),
          options->>'deadLetter',
          COALESCE((options->>'partition')::bool, false),
          tablename,
          (options->>'heartbeatSeconds')::int,
          COALESCE((options->>'notify')::bool, false),
          pgboss.job_now(),
          pgboss.job_now()
        )
        ON CONFLICT DO NOTHING
        RETURNING created_on
      )
      SELECT created_on into queue_created_on from q;

      IF queue_created_on IS NULL OR options->>'partition' IS DISTINCT FROM 'true' THEN
        RETURN;
      END IF;

      EXECUTE format('CREATE TABLE pgboss.%I (LIKE pgboss.job INCLUDING DEFAULTS)', tablename);

      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD PRIMARY KEY (name, id)$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES pgboss.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);

      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i11 ON pgboss.job (name, priority DESC, created_on, start_after) WHERE state < 'active' AND NOT blocked$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i4 ON pgboss.job (name, singleton_on, COALESCE(singleton_key, '')) WHERE state <> 'cancelled' AND singleton_on IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i7 ON pgboss.job (name, group_id) WHERE state = 'active' AND group_id IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i9 ON pgboss.job (name, id) WHERE blocking AND state = 'completed'$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i12 ON pgboss.job (source_root_id) WHERE source_root_id IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i13 ON pgboss.job (name, singleton_key) WHERE state = 'created' AND upsert_by_key$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i14 ON pgboss.job (name, state, blocked, start_after) WHERE state IN ('created', 'retry', 'active', 'failed')$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i15 ON pgboss.job (name, created_on)$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i16 ON pgboss.job (name, completed_on) WHERE completed_on IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i17 ON pgboss.job (name, singleton_key, created_on) WHERE state < 'active' AND singleton_key IS NOT NULL$cmd$, tablename);

      IF options->>'policy' = 'short' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i1 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state = 'created' AND policy = 'short'$cmd$, tablename);
      ELSIF options->>'policy' = 'singleton' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i2 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state = 'active' AND policy = 'singleton'$cmd$, tablename);
      ELSIF options->>'policy' = 'stately' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i3 ON pgboss.job (name, state, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'stately'$cmd$, tablename);
      ELSIF options->>'policy' = 'exclusive' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i6 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'exclusive'$cmd$, tablename);
      ELSIF options->>'policy' = 'key_strict_fifo' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i8 ON pgboss.job (name, singleton_key) WHERE state IN ('active', 'retry', 'failed') AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i10 ON pgboss.job (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE state < 'active' AND NOT blocked AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK (NOT (policy = 'key_strict_fifo' AND singleton_key IS NULL))$cmd$, tablename);
      END IF;

      EXECUTE format('ALTER TABLE pgboss.%I ADD CONSTRAINT cjc CHECK (name=%L)', tablename, queue_name);
      EXECUTE format('ALTER TABLE pgboss.job ATTACH PARTITION pgboss.%I FOR VALUES IN (%L)', tablename, queue_name);
    END;
    $_$;

CREATE FUNCTION pgboss.delete_queue(queue_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      v_table varchar;
      v_partition bool;
    BEGIN
      
      SELECT table_name, partition
      FROM pgboss.queue
      WHERE name = queue_name
      INTO v_table, v_partition;

      IF v_partition THEN
        EXECUTE format('DROP TABLE IF EXISTS pgboss.%I', v_table);
      ELSE
        EXECUTE format('DELETE FROM pgboss.%I WHERE name = %L', v_table, queue_name);
      END IF;
    
      DELETE FROM pgboss.queue WHERE name = queue_name;
    END;
    $$;

CREATE FUNCTION pgboss.job_now() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
      SELECT pg_catalog.now();
    $$;

CREATE FUNCTION pgboss.job_table_format(command text, table_name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
      SELECT format(
        regexp_replace(
          regexp_replace(command, '\.job\y', '.%1$I', 'g'),
          '\yjob_i(\d+)', '%1$s_i\1', 'g'
        ),
        table_name
      );
    $_$;

CREATE FUNCTION pgboss.job_table_run(command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      tbl RECORD;
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM pgboss.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        EXECUTE pgboss.job_table_format(command, tbl_name);
        RETURN;
      END IF;

      EXECUTE pgboss.job_table_format(command, 'job_common');

      FOR tbl IN SELECT table_name FROM pgboss.queue WHERE partition = true
      LOOP
        EXECUTE pgboss.job_table_format(command, tbl.table_name);
      END LOOP;
    END;
    $$;

CREATE FUNCTION pgboss.job_table_run_async(command_name text, version integer, command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM pgboss.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        INSERT INTO pgboss.bam (name, version, status, queue, table_name, command)
        VALUES (
          command_name,
          version,
          'pending',
          queue_name,
          tbl_name,
          pgboss.job_table_format(command, tbl_name)
        );
        RETURN;
      END IF;

      INSERT INTO pgboss.bam (name, version, status, queue, table_name, command)
      SELECT
        command_name,
        version,
        'pending',
        NULL,
        'job_common',
        pgboss.job_table_format(command, 'job_common')
      UNION ALL
      SELECT
        command_name,
        version,
        'pending',
        queue.name,
        queue.table_name,
        pgboss.job_table_format(command, queue.table_name)
      FROM pgboss.queue
      WHERE partition = true;
    END;
    $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE pgboss.bam (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    queue text,
    table_name text NOT NULL,
    command text NOT NULL,
    error text,
    created_on timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone
);

CREATE TABLE pgboss.instance (
    id uuid NOT NULL,
    name text,
    host text NOT NULL,
    pid integer NOT NULL,
    version text NOT NULL,
    node_version text NOT NULL,
    application_name text,
    heartbeat_seconds integer NOT NULL,
    supervise boolean NOT NULL,
    schedule boolean NOT NULL,
    migrate boolean NOT NULL,
    persist_queue_stats boolean NOT NULL,
    persist_warnings boolean NOT NULL,
    pool_max integer,
    pool_total integer,
    pool_idle integer,
    pool_waiting integer,
    workers jsonb DEFAULT '[]'::jsonb NOT NULL,
    metrics jsonb,
    config jsonb DEFAULT '{}'::jsonb NOT NULL,
    crash_restarts integer DEFAULT 0 NOT NULL,
    crash_restarts_since timestamp with time zone,
    started_on timestamp with time zone DEFAULT now() NOT NULL,
    heartbeat_on timestamp with time zone DEFAULT now() NOT NULL,
    stopped_on timestamp with time zone
);

CREATE TABLE pgboss.job (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state pgboss.job_state DEFAULT 'created'::pgboss.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean
)
PARTITION BY LIST (name);

CREATE TABLE pgboss.job_common (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state pgboss.job_state DEFAULT 'created'::pgboss.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean,
    CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK ((NOT ((policy = 'key_strict_fifo'::text) AND (singleton_key IS NULL))))
);

CREATE TABLE pgboss.job_dependency (
    child_name text NOT NULL,
    child_id uuid NOT NULL,
    parent_name text NOT NULL,
    parent_id uuid NOT NULL
);

CREATE TABLE pgboss.queue (
    name text NOT NULL,
    policy text NOT NULL,
    retry_limit integer NOT NULL,
    retry_delay integer NOT NULL,
    retry_backoff boolean NOT NULL,
    retry_delay_max integer,
    expire_seconds integer NOT NULL,
    retention_seconds integer NOT NULL,
    deletion_seconds integer NOT NULL,
    dead_letter text,
    partition boolean NOT NULL,
    table_name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    blocked_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    warning_queued integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    retained_count integer,
    retained_on timestamp with time zone,
    created_delta integer DEFAULT 0 NOT NULL,
    completed_delta integer DEFAULT 0 NOT NULL,
    failed_delta integer DEFAULT 0 NOT NULL,
    delta_on timestamp with time zone,
    delta_seconds integer,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    ready_history integer[] DEFAULT '{}'::integer[] NOT NULL,
    heartbeat_seconds integer,
    notify boolean DEFAULT false NOT NULL,
    paused_on timestamp with time zone,
    singletons_active text[],
    monitor_claim_on timestamp with time zone,
    monitor_on timestamp with time zone,
    maintain_on timestamp with time zone,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT queue_check CHECK ((dead_letter IS DISTINCT FROM name))
);

CREATE TABLE pgboss.queue_stats (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
)
PARTITION BY RANGE (captured_on);

CREATE TABLE pgboss.queue_stats_20261225 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE pgboss.queue_stats_20261226 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE pgboss.schedule (
    name text NOT NULL,
    key text DEFAULT ''::text NOT NULL,
    kind text DEFAULT 'cron'::text NOT NULL,
    cron text NOT NULL,
    timezone text DEFAULT 'UTC'::text,
    data jsonb,
    options jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    last_job_id uuid,
    sent_on timestamp with time zone,
    CONSTRAINT schedule_kind_check CHECK ((kind = ANY (ARRAY['cron'::text, 'rrule'::text])))
);

CREATE TABLE pgboss.subscription (
    event text NOT NULL,
    name text NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE pgboss.version (
    version integer NOT NULL,
    cron_on timestamp with time zone,
    bam_on timestamp with time zone,
    flow_on timestamp with time zone,
    reindex_on timestamp with time zone,
    monitor_backoff_on timestamp with time zone
);

CREATE TABLE pgboss.warning (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    message text NOT NULL,
    data jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.accounts (
    account text NOT NULL,
    state text NOT NULL
);

CREATE TABLE public.activity (
    "position" bigint NOT NULL,
    automation_id text NOT NULL,
    run_id text,
    entry text NOT NULL
);

CREATE SEQUENCE public.activity_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.activity_position_seq OWNED BY public.activity."position";

CREATE TABLE public.approvals (
    "position" bigint NOT NULL,
    approval_id text NOT NULL,
    thread_id text NOT NULL,
    status text NOT NULL,
    approval text NOT NULL
);

CREATE SEQUENCE public.approvals_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.approvals_position_seq OWNED BY public.approvals."position";

CREATE TABLE public.attachments (
    attachment_id text NOT NULL,
    thread_id text NOT NULL,
    content bytea NOT NULL
);

CREATE TABLE public.automations (
    "position" bigint NOT NULL,
    automation_id text NOT NULL,
    next_run_at text,
    automation text NOT NULL
);

CREATE SEQUENCE public.automations_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.automations_position_seq OWNED BY public.automations."position";

CREATE TABLE public.bindings (
    "position" bigint NOT NULL,
    thread_id text NOT NULL,
    account text NOT NULL,
    chat text NOT NULL,
    is_current bigint NOT NULL,
    creator text
);

CREATE SEQUENCE public.bindings_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.bindings_position_seq OWNED BY public.bindings."position";

CREATE TABLE public.bulletins (
    "position" bigint NOT NULL,
    term text NOT NULL,
    news text NOT NULL,
    posted_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE SEQUENCE public.bulletins_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.bulletins_position_seq OWNED BY public.bulletins."position";

CREATE TABLE public.cursors (
    account text NOT NULL,
    name text NOT NULL,
    value text NOT NULL,
    moved_at text NOT NULL
);

CREATE TABLE public.events (
    thread_id text NOT NULL,
    seq bigint NOT NULL,
    event text NOT NULL
);

CREATE TABLE public.followups (
    "position" bigint NOT NULL,
    schedule_id text NOT NULL,
    thread_id text NOT NULL,
    run_id text NOT NULL,
    scheduled_for text NOT NULL,
    followup text NOT NULL,
    woken_run_id text,
    watch_state text,
    poll_at text
);

CREATE SEQUENCE public.followups_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.followups_position_seq OWNED BY public.followups."position";

CREATE TABLE public.inbox (
    "position" bigint NOT NULL,
    account text NOT NULL,
    message_key text NOT NULL,
    chat text NOT NULL,
    received_at text NOT NULL,
    waiting text
);

CREATE SEQUENCE public.inbox_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.inbox_position_seq OWNED BY public.inbox."position";

CREATE TABLE public.migrations (
    version integer NOT NULL
);

CREATE TABLE public.nodes (
    node_id text NOT NULL,
    term text,
    holds_threads bigint NOT NULL,
    node text NOT NULL
);

CREATE TABLE public.outbox (
    "position" bigint NOT NULL,
    delivery_id text NOT NULL,
    account text NOT NULL,
    room text NOT NULL,
    status text NOT NULL,
    created_at text NOT NULL,
    outgoing text NOT NULL,
    progress text NOT NULL,
    is_listed bigint NOT NULL,
    thread_id text,
    ref text,
    content text
);

CREATE SEQUENCE public.outbox_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.outbox_position_seq OWNED BY public.outbox."position";

CREATE TABLE public.pairings (
    "position" bigint NOT NULL,
    account text NOT NULL,
    sender text NOT NULL,
    pairing text NOT NULL,
    expires_at text
);

CREATE SEQUENCE public.pairings_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.pairings_position_seq OWNED BY public.pairings."position";

CREATE TABLE public.passages (
    passage_id bigint NOT NULL,
    thread_id text NOT NULL,
    seq bigint NOT NULL,
    text text NOT NULL
);

CREATE SEQUENCE public.passages_passage_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.passages_passage_id_seq OWNED BY public.passages.passage_id;

CREATE TABLE public.receipts (
    key text NOT NULL,
    reply text NOT NULL,
    saved_at text NOT NULL
);

CREATE TABLE public.runs (
    "position" bigint NOT NULL,
    run_id text NOT NULL,
    thread_id text NOT NULL,
    status text NOT NULL,
    request text NOT NULL,
    result text NOT NULL,
    created_at text NOT NULL,
    queued_seq bigint NOT NULL,
    idempotency_key text,
    agent_id text,
    started_at text,
    ended_at text
);

CREATE SEQUENCE public.runs_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.runs_position_seq OWNED BY public.runs."position";

CREATE TABLE public.threads (
    "position" bigint NOT NULL,
    thread_id text NOT NULL,
    title text NOT NULL,
    agent_id text NOT NULL,
    workspace_dir text NOT NULL,
    workspace_kind text NOT NULL,
    session text NOT NULL,
    created_at text NOT NULL,
    updated_at text NOT NULL,
    followup_chain bigint NOT NULL,
    told_to_wait_seq bigint NOT NULL,
    last_seq bigint NOT NULL,
    node_id text
);

CREATE SEQUENCE public.threads_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.threads_position_seq OWNED BY public.threads."position";

CREATE TABLE public.tokens (
    "position" bigint NOT NULL,
    token_id text NOT NULL,
    hash text NOT NULL,
    kind text NOT NULL,
    created_at text NOT NULL,
    name text,
    expires_at text
);

CREATE SEQUENCE public.tokens_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.tokens_position_seq OWNED BY public.tokens."position";

CREATE TABLE public.tool_calls (
    "position" bigint NOT NULL,
    thread_id text NOT NULL,
    run_id text NOT NULL,
    server text NOT NULL,
    tool text NOT NULL,
    outcome text NOT NULL,
    started_at text NOT NULL,
    call text NOT NULL
);

CREATE SEQUENCE public.tool_calls_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER SEQUENCE public.tool_calls_position_seq OWNED BY public.tool_calls."position";

CREATE TABLE public.totals (
    name text NOT NULL,
    total bigint NOT NULL
);

CREATE TABLE public.usage (
    day text NOT NULL,
    agent_id text NOT NULL,
    thread_id text NOT NULL,
    runs bigint NOT NULL,
    unpriced_runs bigint NOT NULL,
    searches bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    cost_usd double precision NOT NULL
);

CREATE TABLE public.writers (
    writer text NOT NULL,
    last_transaction text NOT NULL
);

ALTER TABLE ONLY pgboss.job ATTACH PARTITION pgboss.job_common DEFAULT;

ALTER TABLE ONLY pgboss.queue_stats ATTACH PARTITION pgboss.queue_stats_20261225 FOR VALUES FROM ('2026-12-25 00:00:00+00') TO ('2026-12-26 00:00:00+00');

ALTER TABLE ONLY pgboss.queue_stats ATTACH PARTITION pgboss.queue_stats_20261226 FOR VALUES FROM ('2026-12-26 00:00:00+00') TO ('2026-12-27 00:00:00+00');

ALTER TABLE ONLY public.activity ALTER COLUMN "position" SET DEFAULT nextval('public.activity_position_seq'::regclass);

ALTER TABLE ONLY public.approvals ALTER COLUMN "position" SET DEFAULT nextval('public.approvals_position_seq'::regclass);

ALTER TABLE ONLY public.automations ALTER COLUMN "position" SET DEFAULT nextval('public.automations_position_seq'::regclass);

ALTER TABLE ONLY public.bindings ALTER COLUMN "position" SET DEFAULT nextval('public.bindings_position_seq'::regclass);

ALTER TABLE ONLY public.bulletins ALTER COLUMN "position" SET DEFAULT nextval('public.bulletins_position_seq'::regclass);

ALTER TABLE ONLY public.followups ALTER COLUMN "position" SET DEFAULT nextval('public.followups_position_seq'::regclass);

ALTER TABLE ONLY public.inbox ALTER COLUMN "position" SET DEFAULT nextval('public.inbox_position_seq'::regclass);

ALTER TABLE ONLY public.outbox ALTER COLUMN "position" SET DEFAULT nextval('public.outbox_position_seq'::regclass);

ALTER TABLE ONLY public.pairings ALTER COLUMN "position" SET DEFAULT nextval('public.pairings_position_seq'::regclass);

ALTER TABLE ONLY public.passages ALTER COLUMN passage_id SET DEFAULT nextval('public.passages_passage_id_seq'::regclass);

ALTER TABLE ONLY public.runs ALTER COLUMN "position" SET DEFAULT nextval('public.runs_position_seq'::regclass);

ALTER TABLE ONLY public.threads ALTER COLUMN "position" SET DEFAULT nextval('public.threads_position_seq'::regclass);

ALTER TABLE ONLY public.tokens ALTER COLUMN "position" SET DEFAULT nextval('public.tokens_position_seq'::regclass);

ALTER TABLE ONLY public.tool_calls ALTER COLUMN "position" SET DEFAULT nextval('public.tool_calls_position_seq'::regclass);

INSERT INTO pgboss.instance VALUES ('59fb4dd1-2dfe-420d-bd4b-71f1ef36eb39', 'second', '{{host}}', 20301, '12.40.0', 'v20.20.2', 'garyx second', 1, true, false, true, false, false, 4, 2, 1, 0, '[{"id": "1a87b5c2-8fd8-4ae4-8ab9-505fcb1492ad", "queue": "runs/second", "active": 0, "options": {"burstWhenBatchFull": true, "notifyPollingIntervalSeconds": 1}, "batchSize": 500, "lastErrorOn": null, "lastFetchedOn": "2026-12-25T19:16:52.184Z", "lastJobEndedOn": "2026-12-25T19:16:52.184Z", "localConcurrency": 1, "pollingIntervalSeconds": 1}, {"id": "de370e11-f967-4442-8aa6-dbefa342d7c9", "queue": "duties/47ff3e7b0ef014140a3cc3fb9492d2c9", "active": 0, "options": {"heartbeatRefreshSeconds": 1, "notifyPollingIntervalSeconds": 1}, "batchSize": 1, "lastErrorOn": null, "lastFetchedOn": "2026-12-25T19:16:52.411Z", "lastJobEndedOn": "2026-12-25T19:16:52.411Z", "localConcurrency": 1, "pollingIntervalSeconds": 1}, {"id": "3bd8c933-7724-4719-9f8a-0a7019a9a622", "queue": "duties/90119755396435e14e1282153b911858", "active": 0, "options": {"heartbeatRefreshSeconds": 1, "notifyPollingIntervalSeconds": 1}, "batchSize": 1, "lastErrorOn": null, "lastFetchedOn": null, "lastJobEndedOn": null, "localConcurrency": 1, "pollingIntervalSeconds": 1}]', '{"cpu": 0.12, "rss": 96112640, "cgroup": 1, "cpuLimit": 2, "heapUsed": 29230856, "heapLimit": 4345298944, "loopDelay": 303.5, "memoryUsed": null, "memoryLimit": 25273536512, "cpuThrottled": null, "loopDelayMax": 303.5, "loopUtilization": 0.729}', '{"max": 4, "adapter": "pg", "backend": "postgres", "migrate": true, "reindex": true, "schedule": false, "supervise": true, "createSchema": true, "useListenNotify": true, "bamIntervalSeconds": 60, "flowIntervalSeconds": 5, "warningRetentionDays": 365, "monitorIntervalSeconds": 2, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 1, "superviseIntervalSeconds": 2, "queueCacheIntervalSeconds": 60, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 600, "clockMonitorIntervalSeconds": 600}', 0, NULL, '2026-12-25 19:16:51.406506+00', '2026-12-25 19:16:52.469987+00', '2026-12-25 19:16:52.976003+00');
INSERT INTO pgboss.instance VALUES ('179309af-a2df-443a-b041-e4582364168b', 'first', '{{host}}', 11959, '12.40.0', 'v20.20.2', 'garyx first', 1, true, false, true, false, false, 4, 3, 3, 0, '[{"id": "30a37f6a-c75d-48da-9f56-85a4852d7052", "queue": "runs/first", "active": 0, "options": {"burstWhenBatchFull": true, "notifyPollingIntervalSeconds": 1}, "batchSize": 500, "lastErrorOn": null, "lastFetchedOn": "2026-12-25T19:16:55.847Z", "lastJobEndedOn": "2026-12-25T19:16:55.847Z", "localConcurrency": 1, "pollingIntervalSeconds": 1}, {"id": "ad9dbf29-5f1d-49bf-bed7-53db5d066be7", "queue": "duties/90119755396435e14e1282153b911858", "active": 1, "options": {"heartbeatRefreshSeconds": 1, "notifyPollingIntervalSeconds": 1}, "batchSize": 1, "lastErrorOn": null, "lastFetchedOn": "2026-12-25T19:15:43.223Z", "lastJobEndedOn": null, "localConcurrency": 1, "pollingIntervalSeconds": 1}, {"id": "85984ab8-2c3a-4216-8f0f-907d9e91bbd2", "queue": "duties/47ff3e7b0ef014140a3cc3fb9492d2c9", "active": 1, "options": {"heartbeatRefreshSeconds": 1, "notifyPollingIntervalSeconds": 1}, "batchSize": 1, "lastErrorOn": null, "lastFetchedOn": "2026-12-25T19:15:43.291Z", "lastJobEndedOn": null, "localConcurrency": 1, "pollingIntervalSeconds": 1}]', '{"cpu": 0.124, "rss": 175071232, "cgroup": 1, "cpuLimit": 2, "heapUsed": 60612296, "heapLimit": 4345298944, "loopDelay": 31.4, "memoryUsed": null, "memoryLimit": 25273536512, "cpuThrottled": null, "loopDelayMax": 31.4, "loopUtilization": 0.484}', '{"max": 4, "adapter": "pg", "backend": "postgres", "migrate": true, "reindex": true, "schedule": false, "supervise": true, "createSchema": true, "useListenNotify": true, "bamIntervalSeconds": 60, "flowIntervalSeconds": 5, "warningRetentionDays": 365, "monitorIntervalSeconds": 2, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 1, "superviseIntervalSeconds": 2, "queueCacheIntervalSeconds": 60, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 600, "clockMonitorIntervalSeconds": 600}', 0, NULL, '2026-12-25 19:15:41.337066+00', '2026-12-25 19:16:56.464619+00', NULL);

INSERT INTO pgboss.job_common VALUES ('5a7a69a8-8896-475b-bca9-1e839d42e584', 'runs/first', 0, '{"threadId": "thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:15:56.288053+00', '2026-12-25 19:15:56.288053+00', '2026-12-25 19:15:56.813047+00', '2026-12-25 19:15:56.955748+00', '2027-01-08 19:15:56.288053+00', NULL, NULL, 'standard', '2026-12-25 19:15:56.813047+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('d6d95589-6a49-409e-8261-ea54abd7f69d', 'runs/first', 0, '{"threadId": "thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:07.950174+00', '2026-12-25 19:16:07.950174+00', '2026-12-25 19:16:08.237065+00', '2026-12-25 19:16:08.281742+00', '2027-01-08 19:16:07.950174+00', NULL, NULL, 'standard', '2026-12-25 19:16:08.237065+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('282a5d6d-b839-4595-9783-8d6ef00cd655', 'runs/first', 0, '{"threadId": "thread::d3995b61-dbcb-470d-af57-688aedcc00c5"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:15:59.29938+00', '2026-12-25 19:15:59.29938+00', '2026-12-25 19:16:00.225732+00', '2026-12-25 19:16:00.322565+00', '2027-01-08 19:15:59.29938+00', NULL, NULL, 'standard', '2026-12-25 19:16:00.225732+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('a48979dd-9e01-4492-a190-546971371dc2', 'runs/first', 0, '{"threadId": "thread::e3908666-cd01-4bbc-8979-faff66e49d6e"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:14.502618+00', '2026-12-25 19:16:14.502618+00', '2026-12-25 19:16:14.590318+00', '2026-12-25 19:16:14.608833+00', '2027-01-08 19:16:14.502618+00', NULL, NULL, 'standard', '2026-12-25 19:16:14.590318+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('14491711-be77-4178-b5fe-adc514116939', 'runs/first', 0, '{"threadId": "thread::16015587-47b1-41b7-9cc2-a8292d5c7973"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:01.693215+00', '2026-12-25 19:16:01.693215+00', '2026-12-25 19:16:01.7949+00', '2026-12-25 19:16:01.838982+00', '2027-01-08 19:16:01.693215+00', NULL, NULL, 'standard', '2026-12-25 19:16:01.7949+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('c81079ff-8dc6-4036-a5e0-fdd4ccb4e132', 'runs/first', 0, '{"threadId": "thread::8132fb8d-230a-48b7-865e-761914dfa985"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:09.496135+00', '2026-12-25 19:16:09.496135+00', '2026-12-25 19:16:09.685485+00', '2026-12-25 19:16:09.729971+00', '2027-01-08 19:16:09.496135+00', NULL, NULL, 'standard', '2026-12-25 19:16:09.685485+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('223d43a5-9f76-4365-aad2-3f2e03cb9df3', 'runs/first', 0, '{"threadId": "thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:21.552762+00', '2026-12-25 19:16:21.552762+00', '2026-12-25 19:16:21.650879+00', '2026-12-25 19:16:21.663431+00', '2027-01-08 19:16:21.552762+00', NULL, NULL, 'standard', '2026-12-25 19:16:21.650879+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('3e63badc-75f0-4a58-b087-6fd4b22bacbb', 'runs/first', 0, '{"threadId": "thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:11.146606+00', '2026-12-25 19:16:11.146606+00', '2026-12-25 19:16:11.306874+00', '2026-12-25 19:16:11.330359+00', '2027-01-08 19:16:11.146606+00', NULL, NULL, 'standard', '2026-12-25 19:16:11.306874+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('5fa8db55-6112-4f6c-9f38-d29a8b9e860d', 'runs/first', 0, '{"threadId": "thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:06.6284+00', '2026-12-25 19:16:06.6284+00', '2026-12-25 19:16:06.830041+00', '2026-12-25 19:16:06.893174+00', '2027-01-08 19:16:06.6284+00', NULL, NULL, 'standard', '2026-12-25 19:16:06.830041+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('16fe44b3-c8f4-44ae-b26e-2f09014555b3', 'runs/first', 0, '{"threadId": "thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:16.345675+00', '2026-12-25 19:16:16.345675+00', '2026-12-25 19:16:16.471568+00', '2026-12-25 19:16:16.49874+00', '2027-01-08 19:16:16.345675+00', NULL, NULL, 'standard', '2026-12-25 19:16:16.471568+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('827cbcf0-e407-4ade-b40d-ea64be6a6227', 'runs/first', 0, '{"threadId": "thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:26.054927+00', '2026-12-25 19:16:26.054927+00', '2026-12-25 19:16:26.097987+00', '2026-12-25 19:16:26.113732+00', '2027-01-08 19:16:26.054927+00', NULL, NULL, 'standard', '2026-12-25 19:16:26.097987+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('68fea814-0b41-4745-a794-06fc6be6925b', 'runs/first', 0, '{"threadId": "thread::c1e06682-a71b-434d-8043-cf8fad2fbec4"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:29.271901+00', '2026-12-25 19:16:29.271901+00', '2026-12-25 19:16:29.380902+00', '2026-12-25 19:16:29.395632+00', '2027-01-08 19:16:29.271901+00', NULL, NULL, 'standard', '2026-12-25 19:16:29.380902+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('4ecb31f9-b695-41fe-8d69-6fa90aa08aba', 'runs/first', 0, '{"threadId": "thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:13.631102+00', '2026-12-25 19:16:13.631102+00', '2026-12-25 19:16:13.769638+00', '2026-12-25 19:16:13.784588+00', '2027-01-08 19:16:13.631102+00', NULL, NULL, 'standard', '2026-12-25 19:16:13.769638+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('f0ae22ca-5447-4e4b-82f6-2c09eafc7970', 'runs/first', 0, '{"threadId": "thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:22.951578+00', '2026-12-25 19:16:22.951578+00', '2026-12-25 19:16:23.089961+00', '2026-12-25 19:16:23.129065+00', '2027-01-08 19:16:22.951578+00', NULL, NULL, 'standard', '2026-12-25 19:16:23.089961+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('f44e088f-71cf-41c7-b349-b2a36c710952', 'runs/first', 0, '{"threadId": "thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:18.605113+00', '2026-12-25 19:16:18.605113+00', '2026-12-25 19:16:18.746763+00', '2026-12-25 19:16:18.768365+00', '2027-01-08 19:16:18.605113+00', NULL, NULL, 'standard', '2026-12-25 19:16:18.746763+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('3b1b1a1a-8dca-4bad-a18e-4344b5a786ba', 'runs/first', 0, '{"threadId": "thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:23.787375+00', '2026-12-25 19:16:23.787375+00', '2026-12-25 19:16:23.925398+00', '2026-12-25 19:16:23.937329+00', '2027-01-08 19:16:23.787375+00', NULL, NULL, 'standard', '2026-12-25 19:16:23.925398+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('ef1a7d49-47e1-4c5b-9e76-491931e9004b', 'runs/first', 0, '{"threadId": "thread::5d228842-a83a-44f2-a7eb-6240f870b9d2"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:27.934681+00', '2026-12-25 19:16:27.934681+00', '2026-12-25 19:16:27.97048+00', '2026-12-25 19:16:27.981499+00', '2027-01-08 19:16:27.934681+00', NULL, NULL, 'standard', '2026-12-25 19:16:27.97048+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('b717a6c5-8956-4a35-a4a8-7e06467aa7b8', 'runs/first', 0, '{"threadId": "thread::238490ba-33d0-489d-b4fd-89fa67933869"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:31.206586+00', '2026-12-25 19:16:31.206586+00', '2026-12-25 19:16:31.290614+00', '2026-12-25 19:16:31.296321+00', '2027-01-08 19:16:31.206586+00', NULL, NULL, 'standard', '2026-12-25 19:16:31.290614+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('dbcd0a6e-e536-49fc-905c-f0ae5f04fff1', 'runs/first', 0, '{"threadId": "thread::5333c669-972e-49d1-b284-bf4502f6be82"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:45.241942+00', '2026-12-25 19:16:45.241942+00', '2026-12-25 19:16:45.29812+00', '2026-12-25 19:16:45.321954+00', '2027-01-08 19:16:45.241942+00', NULL, NULL, 'standard', '2026-12-25 19:16:45.29812+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('654de46d-ee60-4006-9df0-f547302ad5ff', 'runs/first', 0, '{"threadId": "thread::68b242fb-054d-4cb2-b911-92e620fdb2fb"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:53.231906+00', '2026-12-25 19:16:53.231906+00', '2026-12-25 19:16:53.332513+00', '2026-12-25 19:16:53.357005+00', '2027-01-08 19:16:53.231906+00', NULL, NULL, 'standard', '2026-12-25 19:16:53.332513+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('741a3087-fd47-416c-ac16-a5f0574a9d0f', 'runs/first', 0, '{"threadId": "thread::68b242fb-054d-4cb2-b911-92e620fdb2fb"}', 'completed', 0, 0, 0, false, NULL, 900, 60, NULL, NULL, NULL, NULL, '2026-12-25 19:16:53.676722+00', '2026-12-25 19:16:53.676722+00', '2026-12-25 19:16:53.812445+00', '2026-12-25 19:16:53.825+00', '2027-01-08 19:16:53.676722+00', NULL, NULL, 'standard', '2026-12-25 19:16:53.812445+00', NULL, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('ac34fda5-fb1e-49de-afce-0fb56f094589', 'duties/90119755396435e14e1282153b911858', 0, '{"name": "channel telegram:main"}', 'active', 2147483647, 0, 0, false, NULL, 1209600, 604800, NULL, NULL, NULL, NULL, '2026-12-25 19:15:43.106944+00', '2026-12-25 19:15:43.106944+00', '2026-12-25 19:15:43.160088+00', NULL, '2027-01-08 19:15:43.106944+00', NULL, NULL, 'exclusive', '2026-12-25 19:16:56.399801+00', 62, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('75566ed0-6bab-4a84-8dc4-54eca5e0a0f6', 'duties/47ff3e7b0ef014140a3cc3fb9492d2c9', 0, '{"name": "channel slack:main"}', 'active', 2147483647, 0, 0, false, NULL, 1209600, 604800, NULL, NULL, NULL, NULL, '2026-12-25 19:15:43.107609+00', '2026-12-25 19:15:43.107609+00', '2026-12-25 19:15:43.161365+00', NULL, '2027-01-08 19:15:43.107609+00', NULL, NULL, 'exclusive', '2026-12-25 19:16:56.400604+00', 62, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

INSERT INTO pgboss.queue VALUES ('duties/47ff3e7b0ef014140a3cc3fb9492d2c9', 'exclusive', 2147483647, 0, false, NULL, 1209600, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 1, 0, 1, 0, '2026-12-25 19:16:45.813717+00', 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}', 62, true, NULL, NULL, '2026-12-25 19:16:55.801138+00', '2026-12-25 19:16:55.813717+00', '2026-12-25 19:15:48.307582+00', '2026-12-25 19:15:42.960969+00', '2026-12-25 19:15:42.960969+00');
INSERT INTO pgboss.queue VALUES ('duties/90119755396435e14e1282153b911858', 'exclusive', 2147483647, 0, false, NULL, 1209600, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 1, 0, 1, 0, '2026-12-25 19:16:45.813717+00', 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}', 62, true, NULL, NULL, '2026-12-25 19:16:55.801138+00', '2026-12-25 19:16:55.813717+00', '2026-12-25 19:15:48.307582+00', '2026-12-25 19:15:42.965827+00', '2026-12-25 19:15:42.965827+00');
INSERT INTO pgboss.queue VALUES ('runs/first', 'standard', 0, 0, false, NULL, 900, 1209600, 60, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 21, 19, '2026-12-25 19:16:45.813717+00', 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}', NULL, true, NULL, NULL, '2026-12-25 19:16:55.801138+00', '2026-12-25 19:16:55.813717+00', '2026-12-25 19:15:48.307582+00', '2026-12-25 19:15:41.407826+00', '2026-12-25 19:15:41.407826+00');
INSERT INTO pgboss.queue VALUES ('runs/second', 'standard', 0, 0, false, NULL, 900, 1209600, 60, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, 0, '2026-12-25 19:16:45.813717+00', 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{0,0,0}', NULL, true, NULL, NULL, '2026-12-25 19:16:55.801138+00', '2026-12-25 19:16:55.813717+00', '2026-12-25 19:16:51.688515+00', '2026-12-25 19:16:51.442818+00', '2026-12-25 19:16:51.442818+00');

INSERT INTO pgboss.version VALUES (48, NULL, '2026-12-25 19:16:41.286469+00', '2026-12-25 19:16:52.838337+00', '2026-12-25 19:15:50.544895+00', NULL);

INSERT INTO public.accounts VALUES ('telegram:main', '{"name":"telegram:main","state":"ready","last_error":null,"bot":"@garyx_bot"}');
INSERT INTO public.accounts VALUES ('slack:main', '{"name":"slack:main","state":"ready","last_error":null,"bot":"@garyx"}');

INSERT INTO public.activity VALUES (1, 'automation::fd4c3456-52ea-4beb-8344-d76e395ceb65', 'run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0', '{"automation_id":"automation::fd4c3456-52ea-4beb-8344-d76e395ceb65","at":"2026-12-25T19:16:22.955Z","scheduled_for":null,"missed":0,"message":null,"thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","run_status":"queued","outcome":"queued"}');
INSERT INTO public.activity VALUES (2, 'automation::14815f77-d2f0-49d0-970d-18f1a7b19956', 'run::6538c5dd-d6ce-4520-ae32-27b165758a4c', '{"automation_id":"automation::14815f77-d2f0-49d0-970d-18f1a7b19956","at":"2026-12-25T19:16:23.814Z","scheduled_for":null,"missed":0,"message":null,"thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","run_status":"queued","outcome":"queued"}');
INSERT INTO public.activity VALUES (3, 'automation::14815f77-d2f0-49d0-970d-18f1a7b19956', NULL, '{"automation_id":"automation::14815f77-d2f0-49d0-970d-18f1a7b19956","at":"2026-12-25T19:16:25.249Z","scheduled_for":"2026-12-25T19:16:25.000Z","missed":0,"message":"Its last run has not ended yet, or waits for a usage limit to reset.","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":null,"run_status":null,"outcome":"skipped"}');
INSERT INTO public.activity VALUES (4, 'automation::3c2059ff-3769-43fe-a000-52a963e72a94', NULL, '{"automation_id":"automation::3c2059ff-3769-43fe-a000-52a963e72a94","at":"2026-12-25T19:16:25.837Z","scheduled_for":null,"missed":0,"message":"The workspace {{home}}/gone does not exist. Create it, or use another folder.","thread_id":null,"run_id":null,"run_status":null,"outcome":"failed"}');
INSERT INTO public.activity VALUES (5, 'automation::3a3733a0-8940-43d5-857b-16f29f0f49da', 'run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14', '{"automation_id":"automation::3a3733a0-8940-43d5-857b-16f29f0f49da","at":"2026-12-25T19:16:26.059Z","scheduled_for":null,"missed":0,"message":null,"thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","run_status":"queued","outcome":"queued"}');

INSERT INTO public.approvals VALUES (1, 'approval::ae6f425c-5435-4151-87a5-caae529833a9', 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'expired', '{"approval_id":"approval::ae6f425c-5435-4151-87a5-caae529833a9","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T19:16:19.599Z","status":"expired","resolved_at":"2026-12-25T19:16:19.554Z","answered_by":null,"created_at":"2026-12-25T19:16:19.399Z"}');
INSERT INTO public.approvals VALUES (3, 'approval::67e3dbf6-7efa-497c-a72a-154681a01cdc', 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'denied', '{"approval_id":"approval::67e3dbf6-7efa-497c-a72a-154681a01cdc","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:19.953Z","status":"denied","resolved_at":"2026-12-25T19:16:20.140Z","answered_by":{"channel":"api","sender":null},"created_at":"2026-12-25T19:16:19.953Z"}');
INSERT INTO public.approvals VALUES (5, 'approval::f5851c8e-2c1c-4da4-82e1-aeeaf72ae4ca', 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'allowed', '{"approval_id":"approval::f5851c8e-2c1c-4da4-82e1-aeeaf72ae4ca","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:20.268Z","status":"allowed","resolved_at":"2026-12-25T19:16:20.350Z","answered_by":{"channel":"api","sender":null},"created_at":"2026-12-25T19:16:20.268Z"}');
INSERT INTO public.approvals VALUES (7, 'approval::6eac74a6-a6f8-4461-a2cf-a3b89441222c', 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'allowed_for_thread', '{"approval_id":"approval::6eac74a6-a6f8-4461-a2cf-a3b89441222c","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:20.605Z","status":"allowed_for_thread","resolved_at":"2026-12-25T19:16:20.735Z","answered_by":{"channel":"api","sender":null},"created_at":"2026-12-25T19:16:20.605Z"}');
INSERT INTO public.approvals VALUES (9, 'approval::1003adc7-2fa3-4a71-9d55-bffe4e2a39d0', 'thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 'cancelled', '{"approval_id":"approval::1003adc7-2fa3-4a71-9d55-bffe4e2a39d0","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:21.940Z","status":"cancelled","resolved_at":"2026-12-25T19:16:22.135Z","answered_by":null,"created_at":"2026-12-25T19:16:21.940Z"}');
INSERT INTO public.approvals VALUES (11, 'approval::c25296a1-0a55-4fff-8198-4399bc6db3c9', 'thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 'pending', '{"approval_id":"approval::c25296a1-0a55-4fff-8198-4399bc6db3c9","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:53.600Z","status":"pending","resolved_at":null,"answered_by":null,"created_at":"2026-12-25T19:16:53.600Z"}');

INSERT INTO public.attachments VALUES ('attachment::56e99088-4c88-4731-83d1-b58ab45eb789', 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', '\x89504e470d0a1a0a00fffe80275c');
INSERT INTO public.attachments VALUES ('attachment::592388ed-113e-4630-9fd3-9935dddceac0', 'thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', '\x89504e470d0a1a0a00fffe80275c');

INSERT INTO public.automations VALUES (1, 'automation::ff9a09c6-66b3-429b-864c-d209f69ebb2f', NULL, '{"automation_id":"automation::ff9a09c6-66b3-429b-864c-d209f69ebb2f","timezone":"Europe/Prague","thread_id":null,"agent_id":null,"workspace_dir":null,"node_id":null,"reply_to":null,"paused":true,"label":"Weekdays","prompt":"Weekdays.","schedule":{"kind":"daily","time":"09:30","weekdays":["mon","fri"]},"sender":null,"created_at":"2026-12-25T19:16:22.606Z","next_run_at":null,"last_run_id":null}');
INSERT INTO public.automations VALUES (2, 'automation::77adf086-5f70-4067-b023-dff725d4be24', NULL, '{"automation_id":"automation::77adf086-5f70-4067-b023-dff725d4be24","timezone":"Europe/Prague","thread_id":null,"agent_id":null,"workspace_dir":null,"node_id":null,"reply_to":{"account":"telegram:main","chat":"101"},"paused":true,"label":"Monthly","prompt":"Monthly.","schedule":{"kind":"cron","expression":"0 6 1 * *"},"sender":null,"created_at":"2026-12-25T19:16:22.780Z","next_run_at":null,"last_run_id":null}');
INSERT INTO public.automations VALUES (3, 'automation::fd4c3456-52ea-4beb-8344-d76e395ceb65', '2026-12-26T07:16:22.855Z', '{"automation_id":"automation::fd4c3456-52ea-4beb-8344-d76e395ceb65","timezone":"Europe/Prague","thread_id":null,"agent_id":null,"workspace_dir":null,"node_id":null,"reply_to":null,"paused":false,"label":"Twice a day","prompt":"Twice a day.","schedule":{"kind":"interval","every_hours":12},"sender":null,"created_at":"2026-12-25T19:16:22.855Z","next_run_at":"2026-12-26T07:16:22.855Z","last_run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0"}');
INSERT INTO public.automations VALUES (5, 'automation::14815f77-d2f0-49d0-970d-18f1a7b19956', NULL, '{"automation_id":"automation::14815f77-d2f0-49d0-970d-18f1a7b19956","timezone":"Europe/Prague","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","agent_id":null,"workspace_dir":null,"node_id":null,"reply_to":null,"paused":false,"label":"Once","prompt":"Once.","schedule":{"kind":"once","at":"2026-12-25T19:16:25.627Z"},"sender":null,"created_at":"2026-12-25T19:16:23.684Z","next_run_at":null,"last_run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c"}');
INSERT INTO public.automations VALUES (8, 'automation::3c2059ff-3769-43fe-a000-52a963e72a94', NULL, '{"automation_id":"automation::3c2059ff-3769-43fe-a000-52a963e72a94","timezone":"Europe/Prague","thread_id":null,"agent_id":null,"workspace_dir":"{{home}}/gone","node_id":"first","reply_to":null,"paused":true,"label":"Homeless","prompt":"Homeless.","schedule":{"kind":"interval","every_hours":1},"sender":null,"created_at":"2026-12-25T19:16:25.740Z","next_run_at":null,"last_run_id":null}');
INSERT INTO public.automations VALUES (10, 'automation::3a3733a0-8940-43d5-857b-16f29f0f49da', NULL, '{"automation_id":"automation::3a3733a0-8940-43d5-857b-16f29f0f49da","timezone":"Europe/Prague","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","agent_id":null,"workspace_dir":null,"node_id":null,"reply_to":null,"paused":true,"label":"Stopped by a usage limit","prompt":"limit","schedule":{"kind":"interval","every_hours":1},"sender":null,"created_at":"2026-12-25T19:16:25.994Z","next_run_at":null,"last_run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14"}');

INSERT INTO public.bindings VALUES (1, 'thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 'slack:main', 'DU0ANN', 1, 'U0ANN');
INSERT INTO public.bindings VALUES (2, 'thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 'telegram:main', '101', 0, '101');
INSERT INTO public.bindings VALUES (3, 'thread::a3393353-50b4-4b3c-9509-08cfcada2ab6', 'telegram:main', '101', 1, '101');
INSERT INTO public.bindings VALUES (4, 'thread::238490ba-33d0-489d-b4fd-89fa67933869', 'telegram:main', '-100/7', 1, '101');
INSERT INTO public.bindings VALUES (5, 'thread::e3c47c86-60a0-4122-911c-3432d0fc9ced', 'telegram:main', '102', 1, '102');

INSERT INTO public.bulletins VALUES (1, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:15:56.354Z","type":"run_queued","thread_id":"thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5","run_id":"run::83e061cd-c6fa-452d-8bf4-d1ac9c71799b","origin":"message","channel":"api","sender":null,"prompt":"Fail.","attachments":[]}]', '2026-12-25 19:15:56.288053+00');
INSERT INTO public.bulletins VALUES (2, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:15:57.257Z","type":"run_started","thread_id":"thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5","run_id":"run::83e061cd-c6fa-452d-8bf4-d1ac9c71799b","agent_id":"broken"}]', '2026-12-25 19:15:57.107221+00');
INSERT INTO public.bulletins VALUES (3, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:15:58.746Z","type":"run_ended","thread_id":"thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5","run_id":"run::83e061cd-c6fa-452d-8bf4-d1ac9c71799b","error":{"code":"agent_error","message":"`sh` exited with code 3."},"usage":null,"silent":false,"joined_run_id":null,"status":"failed"}]', '2026-12-25 19:15:58.699487+00');
INSERT INTO public.bulletins VALUES (4, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:15:59.463Z","type":"run_queued","thread_id":"thread::d3995b61-dbcb-470d-af57-688aedcc00c5","run_id":"run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb","origin":"message","channel":"api","sender":null,"prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","attachments":[]}]', '2026-12-25 19:15:59.29938+00');
INSERT INTO public.bulletins VALUES (5, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:00.468Z","type":"run_started","thread_id":"thread::d3995b61-dbcb-470d-af57-688aedcc00c5","run_id":"run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb","agent_id":"echo"}]', '2026-12-25 19:16:00.383179+00');
INSERT INTO public.bulletins VALUES (6, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:01.067Z","type":"text","thread_id":"thread::d3995b61-dbcb-470d-af57-688aedcc00c5","run_id":"run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb","text":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line"}]', '2026-12-25 19:16:00.946665+00');
INSERT INTO public.bulletins VALUES (7, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:01.182Z","type":"run_ended","thread_id":"thread::d3995b61-dbcb-470d-af57-688aedcc00c5","run_id":"run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:01.148721+00');
INSERT INTO public.bulletins VALUES (8, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:01.726Z","type":"run_queued","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","origin":"message","channel":"api","sender":null,"prompt":"shell echo remembered","attachments":[]}]', '2026-12-25 19:16:01.693215+00');
INSERT INTO public.bulletins VALUES (9, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:01.870Z","type":"run_started","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","agent_id":"acp"}]', '2026-12-25 19:16:01.840166+00');
INSERT INTO public.bulletins VALUES (10, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:05.923Z","type":"text","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","text":"Running it."},{"seq":4,"at":"2026-12-25T19:16:05.923Z","type":"tool_started","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","call_id":"82b7179c-3669-4392-9944-b4f9352f3fdd","server":null,"tool":"execute","arguments":{"command":"echo remembered"}},{"seq":5,"at":"2026-12-25T19:16:05.923Z","type":"tool_ended","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","call_id":"82b7179c-3669-4392-9944-b4f9352f3fdd","outcome":"ok","result":"remembered\n","duration_ms":104}]', '2026-12-25 19:16:05.902943+00');
INSERT INTO public.bulletins VALUES (11, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":6,"at":"2026-12-25T19:16:06.058Z","type":"text","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","text":"remembered\n"}]', '2026-12-25 19:16:06.046668+00');
INSERT INTO public.bulletins VALUES (12, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":7,"at":"2026-12-25T19:16:06.216Z","type":"notice","code":"mcp_unconfirmed","message":"The agent never listed the gateway''s tools, and may have run without them.","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4"}]', '2026-12-25 19:16:06.201007+00');
INSERT INTO public.bulletins VALUES (13, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":8,"at":"2026-12-25T19:16:06.308Z","type":"run_ended","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","error":null,"usage":{"input_tokens":3,"output_tokens":2,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25},"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:06.289516+00');
INSERT INTO public.bulletins VALUES (14, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:06.642Z","type":"run_queued","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}]', '2026-12-25 19:16:06.6284+00');
INSERT INTO public.bulletins VALUES (15, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:07.032Z","type":"run_started","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3","agent_id":"held"}]', '2026-12-25 19:16:06.939825+00');
INSERT INTO public.bulletins VALUES (16, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:07.684Z","type":"text","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3","text":"done"}]', '2026-12-25 19:16:07.65794+00');
INSERT INTO public.bulletins VALUES (17, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:07.762Z","type":"run_ended","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:07.743025+00');
INSERT INTO public.bulletins VALUES (18, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":5,"at":"2026-12-25T19:16:07.971Z","type":"run_queued","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3","origin":"message","channel":"api","sender":null,"prompt":"Look.","attachments":[{"attachment_id":"attachment::56e99088-4c88-4731-83d1-b58ab45eb789","name":"picture.png","path":"{{home}}/.garyx/attachments/aa42e069-9471-4eb7-9df8-90dbfbd060eb/56e99088-4c88-4731-83d1-b58ab45eb789/picture.png","bytes":14,"media_type":"image/png"}]}]', '2026-12-25 19:16:07.950174+00');
INSERT INTO public.bulletins VALUES (19, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":6,"at":"2026-12-25T19:16:08.397Z","type":"run_started","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3","agent_id":"held"}]', '2026-12-25 19:16:08.322047+00');
INSERT INTO public.bulletins VALUES (20, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":7,"at":"2026-12-25T19:16:08.834Z","type":"text","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3","text":"I see."}]', '2026-12-25 19:16:08.824245+00');
INSERT INTO public.bulletins VALUES (21, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":8,"at":"2026-12-25T19:16:08.986Z","type":"run_ended","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:08.919259+00');
INSERT INTO public.bulletins VALUES (23, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:09.871Z","type":"run_started","thread_id":"thread::8132fb8d-230a-48b7-865e-761914dfa985","run_id":"run::e7fe82d4-5759-4540-9310-e200ca409496","agent_id":"held"}]', '2026-12-25 19:16:09.800416+00');
INSERT INTO public.bulletins VALUES (22, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:09.531Z","type":"run_queued","thread_id":"thread::8132fb8d-230a-48b7-865e-761914dfa985","run_id":"run::e7fe82d4-5759-4540-9310-e200ca409496","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}]', '2026-12-25 19:16:09.496135+00');
INSERT INTO public.bulletins VALUES (45, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":18,"at":"2026-12-25T19:16:14.012Z","type":"tool_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","call_id":"call::1737a3b2-ca7e-4adf-a7d2-41d892c85f0f","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","reason":"To check"}}]', '2026-12-25 19:16:14.003653+00');
INSERT INTO public.bulletins VALUES (46, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":19,"at":"2026-12-25T19:16:14.029Z","type":"followup_scheduled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","schedule_id":"followup::1317e1e9-0ed6-4888-a500-24166171cddc","scheduled_for":"2026-12-25T20:16:14.029Z","prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","reason":"To check","watch":null}]', '2026-12-25 19:16:14.02548+00');
INSERT INTO public.bulletins VALUES (47, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":20,"at":"2026-12-25T19:16:14.093Z","type":"tool_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","call_id":"call::1737a3b2-ca7e-4adf-a7d2-41d892c85f0f","outcome":"ok","result":"{\"schedule_id\":\"followup::1317e1e9-0ed6-4888-a500-24166171cddc\",\"scheduled_for\":\"2026-12-25T20:16:14.029Z\",\"replaced_previous\":false}","duration_ms":54}]', '2026-12-25 19:16:14.057164+00');
INSERT INTO public.bulletins VALUES (66, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:19.106Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::329ccfc9-16f0-4c55-979c-7fb62ed7f66b","server":"garyx","tool":"search","arguments":{"query":"Denied by a rule"}}]', '2026-12-25 19:16:19.069938+00');
INSERT INTO public.bulletins VALUES (67, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:19.130Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::329ccfc9-16f0-4c55-979c-7fb62ed7f66b","outcome":"denied","result":"The user''s rules deny garyx.search. It was not called.","duration_ms":50.9}]', '2026-12-25 19:16:19.119384+00');
INSERT INTO public.bulletins VALUES (68, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":5,"at":"2026-12-25T19:16:19.301Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::17ed2412-0c1b-4245-a421-84b2ec493004","server":"notes","tool":"read","arguments":{"file":"note.txt"}}]', '2026-12-25 19:16:19.26904+00');
INSERT INTO public.bulletins VALUES (69, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":6,"at":"2026-12-25T19:16:19.399Z","type":"approval_requested","approval_id":"approval::ae6f425c-5435-4151-87a5-caae529833a9","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T19:16:19.599Z","call_id":"call::17ed2412-0c1b-4245-a421-84b2ec493004"}]', '2026-12-25 19:16:19.377208+00');
INSERT INTO public.bulletins VALUES (70, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":7,"at":"2026-12-25T19:16:19.554Z","type":"approval_resolved","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","approval_id":"approval::ae6f425c-5435-4151-87a5-caae529833a9","status":"expired","answered_by":null}]', '2026-12-25 19:16:19.538865+00');
INSERT INTO public.bulletins VALUES (71, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":8,"at":"2026-12-25T19:16:19.618Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::17ed2412-0c1b-4245-a421-84b2ec493004","outcome":"denied","result":"Nobody approved this in time, so it was not done.","duration_ms":338.5}]', '2026-12-25 19:16:19.607368+00');
INSERT INTO public.bulletins VALUES (76, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":13,"at":"2026-12-25T19:16:20.254Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::61202b3b-a14f-41f4-a962-a9b8391bc965","server":"notes","tool":"read","arguments":{"file":"note.txt"}}]', '2026-12-25 19:16:20.250814+00');
INSERT INTO public.bulletins VALUES (77, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":14,"at":"2026-12-25T19:16:20.268Z","type":"approval_requested","approval_id":"approval::f5851c8e-2c1c-4da4-82e1-aeeaf72ae4ca","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:20.268Z","call_id":"call::61202b3b-a14f-41f4-a962-a9b8391bc965"}]', '2026-12-25 19:16:20.266803+00');
INSERT INTO public.bulletins VALUES (78, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":15,"at":"2026-12-25T19:16:20.350Z","type":"approval_resolved","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","approval_id":"approval::f5851c8e-2c1c-4da4-82e1-aeeaf72ae4ca","status":"allowed","answered_by":{"channel":"api","sender":null}}]', '2026-12-25 19:16:20.343067+00');
INSERT INTO public.bulletins VALUES (79, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":16,"at":"2026-12-25T19:16:20.527Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::61202b3b-a14f-41f4-a962-a9b8391bc965","outcome":"ok","result":"As it was.","duration_ms":293.9}]', '2026-12-25 19:16:20.52381+00');
INSERT INTO public.bulletins VALUES (80, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":17,"at":"2026-12-25T19:16:20.589Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::2640661d-ce3d-4778-9e7c-e16ced54b720","server":"notes","tool":"read","arguments":{"file":"note.txt"}}]', '2026-12-25 19:16:20.571296+00');
INSERT INTO public.bulletins VALUES (81, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":18,"at":"2026-12-25T19:16:20.605Z","type":"approval_requested","approval_id":"approval::6eac74a6-a6f8-4461-a2cf-a3b89441222c","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:20.605Z","call_id":"call::2640661d-ce3d-4778-9e7c-e16ced54b720"}]', '2026-12-25 19:16:20.598081+00');
INSERT INTO public.bulletins VALUES (82, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":19,"at":"2026-12-25T19:16:20.735Z","type":"approval_resolved","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","approval_id":"approval::6eac74a6-a6f8-4461-a2cf-a3b89441222c","status":"allowed_for_thread","answered_by":{"channel":"api","sender":null}}]', '2026-12-25 19:16:20.709919+00');
INSERT INTO public.bulletins VALUES (83, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":20,"at":"2026-12-25T19:16:20.947Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::2640661d-ce3d-4778-9e7c-e16ced54b720","outcome":"ok","result":"As it was.","duration_ms":368.7}]', '2026-12-25 19:16:20.939176+00');
INSERT INTO public.bulletins VALUES (24, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:10.297Z","type":"tool_started","thread_id":"thread::8132fb8d-230a-48b7-865e-761914dfa985","run_id":"run::e7fe82d4-5759-4540-9310-e200ca409496","call_id":"call::2aba6bb4-9c8e-4c42-8ac9-bda9a794f497","server":"garyx","tool":"status","arguments":{}}]', '2026-12-25 19:16:10.275269+00');
INSERT INTO public.bulletins VALUES (28, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"thread_deleted","subject":"thread::8132fb8d-230a-48b7-865e-761914dfa985"}]', '2026-12-25 19:16:10.931377+00');
INSERT INTO public.bulletins VALUES (29, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:11.157Z","type":"run_queued","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}]', '2026-12-25 19:16:11.146606+00');
INSERT INTO public.bulletins VALUES (33, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":5,"at":"2026-12-25T19:16:12.033Z","type":"tool_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::bd80d193-cce6-4df3-a05f-94f637aa3e41","outcome":"ok","result":"{\"schedule_id\":\"followup::66718b4b-c918-4fa5-afda-0d00c8d9b733\",\"scheduled_for\":\"2026-12-25T20:16:11.780Z\",\"replaced_previous\":false}","duration_ms":265.9}]', '2026-12-25 19:16:12.010824+00');
INSERT INTO public.bulletins VALUES (34, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":6,"at":"2026-12-25T19:16:12.108Z","type":"tool_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::341c2b12-c1c9-4a56-a891-166324ac123e","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Cancelled."}}]', '2026-12-25 19:16:12.096584+00');
INSERT INTO public.bulletins VALUES (35, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":7,"at":"2026-12-25T19:16:12.165Z","type":"followup_cancelled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::66718b4b-c918-4fa5-afda-0d00c8d9b733","cause":"replaced"},{"seq":8,"at":"2026-12-25T19:16:12.165Z","type":"followup_scheduled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::f4ad7b0e-67c3-45e6-952f-5b1b76da2c8c","scheduled_for":"2026-12-25T20:16:12.165Z","prompt":"Cancelled.","reason":null,"watch":null}]', '2026-12-25 19:16:12.153066+00');
INSERT INTO public.bulletins VALUES (36, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":9,"at":"2026-12-25T19:16:12.279Z","type":"tool_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::341c2b12-c1c9-4a56-a891-166324ac123e","outcome":"ok","result":"{\"schedule_id\":\"followup::f4ad7b0e-67c3-45e6-952f-5b1b76da2c8c\",\"scheduled_for\":\"2026-12-25T20:16:12.165Z\",\"replaced_previous\":true}","duration_ms":162.5}]', '2026-12-25 19:16:12.258429+00');
INSERT INTO public.bulletins VALUES (37, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":10,"at":"2026-12-25T19:16:12.381Z","type":"followup_cancelled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::f4ad7b0e-67c3-45e6-952f-5b1b76da2c8c","cause":"cancelled"}]', '2026-12-25 19:16:12.333275+00');
INSERT INTO public.bulletins VALUES (38, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":11,"at":"2026-12-25T19:16:12.534Z","type":"tool_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::9fdd9e17-7f66-4ee9-8810-4082ad1e602a","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":1,"prompt":"Fired."}}]', '2026-12-25 19:16:12.494224+00');
INSERT INTO public.bulletins VALUES (39, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":12,"at":"2026-12-25T19:16:12.620Z","type":"followup_scheduled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::adc9b0bb-3dd9-4404-8050-fef78940cb95","scheduled_for":"2026-12-25T19:16:13.620Z","prompt":"Fired.","reason":null,"watch":null}]', '2026-12-25 19:16:12.582057+00');
INSERT INTO public.bulletins VALUES (40, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":13,"at":"2026-12-25T19:16:12.751Z","type":"tool_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::9fdd9e17-7f66-4ee9-8810-4082ad1e602a","outcome":"ok","result":"{\"schedule_id\":\"followup::adc9b0bb-3dd9-4404-8050-fef78940cb95\",\"scheduled_for\":\"2026-12-25T19:16:13.620Z\",\"replaced_previous\":false}","duration_ms":217.1}]', '2026-12-25 19:16:12.711393+00');
INSERT INTO public.bulletins VALUES (41, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":14,"at":"2026-12-25T19:16:13.038Z","type":"text","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","text":"done"}]', '2026-12-25 19:16:13.025004+00');
INSERT INTO public.bulletins VALUES (42, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":15,"at":"2026-12-25T19:16:13.108Z","type":"run_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:13.07794+00');
INSERT INTO public.bulletins VALUES (43, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":16,"at":"2026-12-25T19:16:13.661Z","type":"run_queued","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","origin":"followup","channel":"api","sender":null,"prompt":"[This is a scheduled follow-up, not a message from the user. It was set at 2026-12-25T19:16:12.620Z for 2026-12-25T19:16:13.620Z, and fired on time. If there is nothing to report, answer exactly NO_REPLY.]\n\nFired.","attachments":[]}]', '2026-12-25 19:16:13.631102+00');
INSERT INTO public.bulletins VALUES (44, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":17,"at":"2026-12-25T19:16:13.823Z","type":"run_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","agent_id":"held"}]', '2026-12-25 19:16:13.796963+00');
INSERT INTO public.bulletins VALUES (48, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":21,"at":"2026-12-25T19:16:14.273Z","type":"text","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","text":"NO_REPLY"}]', '2026-12-25 19:16:14.271592+00');
INSERT INTO public.bulletins VALUES (49, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":22,"at":"2026-12-25T19:16:14.321Z","type":"run_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","error":null,"usage":null,"silent":true,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:14.319373+00');
INSERT INTO public.bulletins VALUES (50, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:14.518Z","type":"run_queued","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}]', '2026-12-25 19:16:14.502618+00');
INSERT INTO public.bulletins VALUES (51, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:14.663Z","type":"run_started","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","agent_id":"held"}]', '2026-12-25 19:16:14.651056+00');
INSERT INTO public.bulletins VALUES (52, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:14.952Z","type":"tool_started","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","call_id":"call::da70fbe4-7841-4ecf-a081-dbda061fab19","server":"garyx","tool":"schedule_followup","arguments":{"prompt":"The note has changed.","delay_seconds":360000,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}}}]', '2026-12-25 19:16:14.901531+00');
INSERT INTO public.bulletins VALUES (25, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:10.370Z","type":"tool_ended","thread_id":"thread::8132fb8d-230a-48b7-865e-761914dfa985","run_id":"run::e7fe82d4-5759-4540-9310-e200ca409496","call_id":"call::2aba6bb4-9c8e-4c42-8ac9-bda9a794f497","outcome":"ok","result":"{\"uptime_seconds\":30,\"threads\":{\"active\":1,\"total\":7},\"providers\":[{\"agent_id\":\"claude\",\"provider_type\":\"claude_code\",\"installed\":false},{\"agent_id\":\"codex\",\"provider_type\":\"codex_app_server\",\"installed\":false},{\"agent_id\":\"gemini\",\"provider_type\":\"gemini_cli\",\"installed\":false},{\"agent_id\":\"echo\",\"provider_type\":\"command\",\"installed\":true},{\"agent_id\":\"broken\",\"provider_type\":\"command\",\"installed\":true},{\"agent_id\":\"held\",\"provider_type\":\"command\",\"installed\":true},{\"agent_id\":\"careful\",\"provider_type\":\"command\",\"installed\":true},{\"agent_id\":\"acp\",\"provider_type\":\"acp\",\"installed\":true},{\"agent_id\":\"probe\",\"provider_type\":\"command\",\"installed\":true}],\"channels\":[{\"name\":\"api\",\"state\":\"ready\",\"last_error\":null},{\"name\":\"telegram:main\",\"state\":\"ready\",\"last_error\":null},{\"name\":\"slack:main\",\"state\":\"ready\",\"last_error\":null}],\"mcp_servers\":[{\"name\":\"notes\",\"state\":\"idle\"},{\"name\":\"vault\",\"state\":\"idle\"}],\"followups\":[],\"current_context\":{\"thread_id\":\"thread::8132fb8d-230a-48b7-865e-761914dfa985\",\"run_id\":\"run::e7fe82d4-5759-4540-9310-e200ca409496\",\"channel\":\"api\",\"sender\":null,\"agent_id\":\"held\",\"workspace_dir\":\"{{home}}/.garyx/workspaces/8132fb8d-230a-48b7-865e-761914dfa985\"}}","duration_ms":91.1}]', '2026-12-25 19:16:10.364061+00');
INSERT INTO public.bulletins VALUES (26, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":5,"at":"2026-12-25T19:16:10.700Z","type":"text","thread_id":"thread::8132fb8d-230a-48b7-865e-761914dfa985","run_id":"run::e7fe82d4-5759-4540-9310-e200ca409496","text":"done"}]', '2026-12-25 19:16:10.663585+00');
INSERT INTO public.bulletins VALUES (27, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":6,"at":"2026-12-25T19:16:10.793Z","type":"run_ended","thread_id":"thread::8132fb8d-230a-48b7-865e-761914dfa985","run_id":"run::e7fe82d4-5759-4540-9310-e200ca409496","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:10.788537+00');
INSERT INTO public.bulletins VALUES (30, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:11.346Z","type":"run_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","agent_id":"held"}]', '2026-12-25 19:16:11.334066+00');
INSERT INTO public.bulletins VALUES (31, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:11.704Z","type":"tool_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::bd80d193-cce6-4df3-a05f-94f637aa3e41","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Replaced."}}]', '2026-12-25 19:16:11.665435+00');
INSERT INTO public.bulletins VALUES (32, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:11.780Z","type":"followup_scheduled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::66718b4b-c918-4fa5-afda-0d00c8d9b733","scheduled_for":"2026-12-25T20:16:11.780Z","prompt":"Replaced.","reason":null,"watch":null}]', '2026-12-25 19:16:11.74904+00');
INSERT INTO public.bulletins VALUES (53, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:15.451Z","type":"followup_scheduled","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","schedule_id":"followup::40353e03-c52f-4137-b4ed-dad70f7031a1","scheduled_for":"2026-12-29T23:16:15.451Z","prompt":"The note has changed.","reason":null,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}}]', '2026-12-25 19:16:15.428895+00');
INSERT INTO public.bulletins VALUES (54, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":5,"at":"2026-12-25T19:16:15.698Z","type":"tool_ended","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","call_id":"call::da70fbe4-7841-4ecf-a081-dbda061fab19","outcome":"ok","result":"{\"schedule_id\":\"followup::40353e03-c52f-4137-b4ed-dad70f7031a1\",\"scheduled_for\":\"2026-12-29T23:16:15.451Z\",\"replaced_previous\":false}","duration_ms":759.8}]', '2026-12-25 19:16:15.660281+00');
INSERT INTO public.bulletins VALUES (64, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:18.618Z","type":"run_queued","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}]', '2026-12-25 19:16:18.605113+00');
INSERT INTO public.bulletins VALUES (65, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:18.812Z","type":"run_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful"}]', '2026-12-25 19:16:18.789708+00');
INSERT INTO public.bulletins VALUES (72, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":9,"at":"2026-12-25T19:16:19.822Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::cbb4a2cb-2b0f-4ebd-aff4-a5f5198a8eb5","server":"notes","tool":"read","arguments":{"file":"note.txt"}}]', '2026-12-25 19:16:19.798001+00');
INSERT INTO public.bulletins VALUES (73, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":10,"at":"2026-12-25T19:16:19.953Z","type":"approval_requested","approval_id":"approval::67e3dbf6-7efa-497c-a72a-154681a01cdc","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:19.953Z","call_id":"call::cbb4a2cb-2b0f-4ebd-aff4-a5f5198a8eb5"}]', '2026-12-25 19:16:19.925918+00');
INSERT INTO public.bulletins VALUES (74, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":11,"at":"2026-12-25T19:16:20.140Z","type":"approval_resolved","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","approval_id":"approval::67e3dbf6-7efa-497c-a72a-154681a01cdc","status":"denied","answered_by":{"channel":"api","sender":null}}]', '2026-12-25 19:16:20.111801+00');
INSERT INTO public.bulletins VALUES (75, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":12,"at":"2026-12-25T19:16:20.184Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::cbb4a2cb-2b0f-4ebd-aff4-a5f5198a8eb5","outcome":"denied","result":"A person denied this. It was not done. Do not try it another way.","duration_ms":376.6}]', '2026-12-25 19:16:20.178428+00');
INSERT INTO public.bulletins VALUES (86, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":23,"at":"2026-12-25T19:16:21.420Z","type":"text","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","text":"done"}]', '2026-12-25 19:16:21.398299+00');
INSERT INTO public.bulletins VALUES (87, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":24,"at":"2026-12-25T19:16:21.442Z","type":"run_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:21.433123+00');
INSERT INTO public.bulletins VALUES (90, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:21.894Z","type":"tool_started","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","call_id":"call::37589088-7259-4ecf-8034-7d470dda6420","server":"notes","tool":"read","arguments":{"file":"note.txt"}}]', '2026-12-25 19:16:21.87331+00');
INSERT INTO public.bulletins VALUES (55, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":6,"at":"2026-12-25T19:16:15.988Z","type":"text","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","text":"done"}]', '2026-12-25 19:16:15.965219+00');
INSERT INTO public.bulletins VALUES (56, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":7,"at":"2026-12-25T19:16:16.040Z","type":"run_ended","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:16.025918+00');
INSERT INTO public.bulletins VALUES (57, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:16.369Z","type":"run_queued","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}]', '2026-12-25 19:16:16.345675+00');
INSERT INTO public.bulletins VALUES (58, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:16.541Z","type":"run_started","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","agent_id":"held"}]', '2026-12-25 19:16:16.507911+00');
INSERT INTO public.bulletins VALUES (59, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:16.962Z","type":"tool_started","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","call_id":"call::50409c69-4911-4153-bacb-a3b42295aa23","server":"garyx","tool":"schedule_followup","arguments":{"prompt":"This note never changes.","delay_seconds":360000,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}}}]', '2026-12-25 19:16:16.935144+00');
INSERT INTO public.bulletins VALUES (60, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:17.458Z","type":"followup_scheduled","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","schedule_id":"followup::ece618a1-a076-4d60-8b7b-ccede56c448b","scheduled_for":"2026-12-29T23:16:17.458Z","prompt":"This note never changes.","reason":null,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}}]', '2026-12-25 19:16:17.385804+00');
INSERT INTO public.bulletins VALUES (61, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":5,"at":"2026-12-25T19:16:17.638Z","type":"tool_ended","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","call_id":"call::50409c69-4911-4153-bacb-a3b42295aa23","outcome":"ok","result":"{\"schedule_id\":\"followup::ece618a1-a076-4d60-8b7b-ccede56c448b\",\"scheduled_for\":\"2026-12-29T23:16:17.458Z\",\"replaced_previous\":false}","duration_ms":666.8}]', '2026-12-25 19:16:17.601449+00');
INSERT INTO public.bulletins VALUES (62, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":6,"at":"2026-12-25T19:16:17.981Z","type":"text","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","text":"done"}]', '2026-12-25 19:16:17.967483+00');
INSERT INTO public.bulletins VALUES (63, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":7,"at":"2026-12-25T19:16:18.129Z","type":"run_ended","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:18.117569+00');
INSERT INTO public.bulletins VALUES (101, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:23.994Z","type":"run_started","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","agent_id":"held"}]', '2026-12-25 19:16:23.972973+00');
INSERT INTO public.bulletins VALUES (104, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:26.059Z","type":"run_queued","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Stopped by a usage limit\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nlimit","attachments":[]}]', '2026-12-25 19:16:26.054927+00');
INSERT INTO public.bulletins VALUES (106, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:27.696Z","type":"followup_scheduled","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","schedule_id":"followup::a8aa3b1a-c078-4b10-9f6a-8d5f3541fdfa","scheduled_for":"2026-12-25T19:21:27.700Z","prompt":"Carry on with this request, without repeating what is already done:\n[This is the user''s automation \"Stopped by a usage limit\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nlimit","reason":"a usage limit stopped a run","watch":null},{"seq":4,"at":"2026-12-25T19:16:27.696Z","type":"notice","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","code":"waiting_for_limit","message":"A usage limit stopped this run. It will be continued at 2026-12-25T19:21:27.700Z, unless you run `garyx followup cancel followup::a8aa3b1a-c078-4b10-9f6a-8d5f3541fdfa`."},{"seq":5,"at":"2026-12-25T19:16:27.696Z","type":"run_ended","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","error":{"code":"rate_limited","message":"The agent acp reached a rate or usage limit: Too many requests\nTry again later, or check your plan''s usage."},"usage":null,"silent":false,"joined_run_id":null,"status":"failed"}]', '2026-12-25 19:16:27.681419+00');
INSERT INTO public.bulletins VALUES (111, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"outbox","subject":"slack:main"}]', '2026-12-25 19:16:29.013285+00');
INSERT INTO public.bulletins VALUES (121, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:31.707692+00');
INSERT INTO public.bulletins VALUES (122, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:31.852615+00');
INSERT INTO public.bulletins VALUES (84, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":21,"at":"2026-12-25T19:16:21.108Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::e1b705d0-957c-4575-943f-23f0530a6878","server":"notes","tool":"read","arguments":{"file":"missing.txt"}}]', '2026-12-25 19:16:21.084978+00');
INSERT INTO public.bulletins VALUES (85, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":22,"at":"2026-12-25T19:16:21.164Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::e1b705d0-957c-4575-943f-23f0530a6878","outcome":"error","result":"No such note.","duration_ms":68.4}]', '2026-12-25 19:16:21.140817+00');
INSERT INTO public.bulletins VALUES (88, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:21.571Z","type":"run_queued","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}]', '2026-12-25 19:16:21.552762+00');
INSERT INTO public.bulletins VALUES (89, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:21.701Z","type":"run_started","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","agent_id":"careful"}]', '2026-12-25 19:16:21.689191+00');
INSERT INTO public.bulletins VALUES (95, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":7,"at":"2026-12-25T19:16:22.435Z","type":"run_ended","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","error":{"code":"interrupted","message":"The run was stopped on request."},"usage":null,"silent":false,"joined_run_id":null,"status":"interrupted"}]', '2026-12-25 19:16:22.385836+00');
INSERT INTO public.bulletins VALUES (96, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:22.955Z","type":"run_queued","thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Twice a day\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nTwice a day.","attachments":[]}]', '2026-12-25 19:16:22.951578+00');
INSERT INTO public.bulletins VALUES (97, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:23.161Z","type":"run_started","thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","agent_id":"echo"}]', '2026-12-25 19:16:23.146901+00');
INSERT INTO public.bulletins VALUES (100, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:23.814Z","type":"run_queued","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Once\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nOnce.","attachments":[]}]', '2026-12-25 19:16:23.787375+00');
INSERT INTO public.bulletins VALUES (102, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:25.642Z","type":"text","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","text":"done"}]', '2026-12-25 19:16:25.638329+00');
INSERT INTO public.bulletins VALUES (103, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:25.663Z","type":"run_ended","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:25.661842+00');
INSERT INTO public.bulletins VALUES (105, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:26.127Z","type":"run_started","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","agent_id":"acp"}]', '2026-12-25 19:16:26.122484+00');
INSERT INTO public.bulletins VALUES (107, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:27.937Z","type":"run_queued","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","origin":"message","channel":"slack","sender":"U0ANN","reply_to":{"account":"slack:main","chat":"DU0ANN"},"prompt":"Hello from Slack.","attachments":[]}]', '2026-12-25 19:16:27.934681+00');
INSERT INTO public.bulletins VALUES (109, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:28.280Z","type":"text","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","text":"Hello from Slack."}]', '2026-12-25 19:16:28.249245+00');
INSERT INTO public.bulletins VALUES (110, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:28.382Z","type":"run_ended","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"},{"name":"outbox","subject":"slack:main"},{"name":"outbox","subject":"slack:main"}]', '2026-12-25 19:16:28.330873+00');
INSERT INTO public.bulletins VALUES (112, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:29.304Z","type":"run_queued","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","origin":"message","channel":"telegram","sender":"101","reply_to":{"account":"telegram:main","chat":"101"},"prompt":"Hello from Telegram.","attachments":[]}]', '2026-12-25 19:16:29.271901+00');
INSERT INTO public.bulletins VALUES (113, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:29.470Z","type":"run_started","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","agent_id":"echo"}]', '2026-12-25 19:16:29.458188+00');
INSERT INTO public.bulletins VALUES (117, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:31.209Z","type":"run_queued","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","origin":"message","channel":"telegram","sender":"101","reply_to":{"account":"telegram:main","chat":"-100/7"},"prompt":"In a topic.","attachments":[]}]', '2026-12-25 19:16:31.206586+00');
INSERT INTO public.bulletins VALUES (118, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:31.308Z","type":"run_started","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","agent_id":"echo"}]', '2026-12-25 19:16:31.304925+00');
INSERT INTO public.bulletins VALUES (125, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:45.247Z","type":"run_queued","thread_id":"thread::5333c669-972e-49d1-b284-bf4502f6be82","run_id":"run::184fb986-b549-4aaa-ac7e-9b7dda891f3e","origin":"message","channel":"api","sender":"member","prompt":"Mine.","attachments":[]}]', '2026-12-25 19:16:45.241942+00');
INSERT INTO public.bulletins VALUES (91, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:21.940Z","type":"approval_requested","approval_id":"approval::1003adc7-2fa3-4a71-9d55-bffe4e2a39d0","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:21.940Z","call_id":"call::37589088-7259-4ecf-8034-7d470dda6420"}]', '2026-12-25 19:16:21.936009+00');
INSERT INTO public.bulletins VALUES (92, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"interrupt","subject":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f"}]', '2026-12-25 19:16:22.016293+00');
INSERT INTO public.bulletins VALUES (93, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":5,"at":"2026-12-25T19:16:22.135Z","type":"approval_resolved","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","approval_id":"approval::1003adc7-2fa3-4a71-9d55-bffe4e2a39d0","status":"cancelled","answered_by":null}]', '2026-12-25 19:16:22.119635+00');
INSERT INTO public.bulletins VALUES (94, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":6,"at":"2026-12-25T19:16:22.269Z","type":"tool_ended","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","call_id":"call::37589088-7259-4ecf-8034-7d470dda6420","outcome":"cancelled","result":"The run has ended.","duration_ms":184.7}]', '2026-12-25 19:16:22.252983+00');
INSERT INTO public.bulletins VALUES (98, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:23.364Z","type":"text","thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","text":"[This is the user''s automation \"Twice a day\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nTwice a day."}]', '2026-12-25 19:16:23.358398+00');
INSERT INTO public.bulletins VALUES (99, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:23.410Z","type":"run_ended","thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:23.389817+00');
INSERT INTO public.bulletins VALUES (108, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:28.003Z","type":"run_started","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","agent_id":"echo"}]', '2026-12-25 19:16:27.987175+00');
INSERT INTO public.bulletins VALUES (114, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:29.604Z","type":"text","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","text":"Hello from Telegram."}]', '2026-12-25 19:16:29.594294+00');
INSERT INTO public.bulletins VALUES (115, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:29.624Z","type":"run_ended","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"},{"name":"outbox","subject":"telegram:main"},{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:29.623086+00');
INSERT INTO public.bulletins VALUES (116, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:29.975492+00');
INSERT INTO public.bulletins VALUES (119, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:31.486Z","type":"text","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","text":"In a topic."}]', '2026-12-25 19:16:31.444312+00');
INSERT INTO public.bulletins VALUES (120, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:31.515Z","type":"run_ended","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"},{"name":"outbox","subject":"telegram:main"},{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:31.507759+00');
INSERT INTO public.bulletins VALUES (123, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:32.968361+00');
INSERT INTO public.bulletins VALUES (124, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:33.19826+00');
INSERT INTO public.bulletins VALUES (126, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:45.346Z","type":"run_started","thread_id":"thread::5333c669-972e-49d1-b284-bf4502f6be82","run_id":"run::184fb986-b549-4aaa-ac7e-9b7dda891f3e","agent_id":"echo"}]', '2026-12-25 19:16:45.334734+00');
INSERT INTO public.bulletins VALUES (127, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:45.666Z","type":"text","thread_id":"thread::5333c669-972e-49d1-b284-bf4502f6be82","run_id":"run::184fb986-b549-4aaa-ac7e-9b7dda891f3e","text":"Mine."}]', '2026-12-25 19:16:45.640946+00');
INSERT INTO public.bulletins VALUES (128, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:45.720Z","type":"run_ended","thread_id":"thread::5333c669-972e-49d1-b284-bf4502f6be82","run_id":"run::184fb986-b549-4aaa-ac7e-9b7dda891f3e","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}]', '2026-12-25 19:16:45.713009+00');
INSERT INTO public.bulletins VALUES (129, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":1,"at":"2026-12-25T19:16:53.246Z","type":"run_queued","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}]', '2026-12-25 19:16:53.231906+00');
INSERT INTO public.bulletins VALUES (130, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":2,"at":"2026-12-25T19:16:53.390Z","type":"run_started","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","agent_id":"careful"}]', '2026-12-25 19:16:53.370553+00');
INSERT INTO public.bulletins VALUES (131, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":3,"at":"2026-12-25T19:16:53.552Z","type":"tool_started","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","call_id":"call::5c76740b-afe1-464d-b6c1-434dbb6b8e2c","server":"notes","tool":"read","arguments":{"file":"note.txt"}}]', '2026-12-25 19:16:53.533311+00');
INSERT INTO public.bulletins VALUES (132, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":4,"at":"2026-12-25T19:16:53.600Z","type":"approval_requested","approval_id":"approval::c25296a1-0a55-4fff-8198-4399bc6db3c9","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:53.600Z","call_id":"call::5c76740b-afe1-464d-b6c1-434dbb6b8e2c"}]', '2026-12-25 19:16:53.592943+00');
INSERT INTO public.bulletins VALUES (133, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"seq":5,"at":"2026-12-25T19:16:53.702Z","type":"run_queued","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::fa486325-ed32-4ce2-9793-e844f6fa3f64","origin":"message","channel":"api","sender":null,"prompt":"Next in line.","attachments":[{"attachment_id":"attachment::592388ed-113e-4630-9fd3-9935dddceac0","name":"picture.png","path":"{{home}}/.garyx/attachments/68b242fb-054d-4cb2-b911-92e620fdb2fb/592388ed-113e-4630-9fd3-9935dddceac0/picture.png","bytes":14,"media_type":"image/png"}]}]', '2026-12-25 19:16:53.676722+00');
INSERT INTO public.bulletins VALUES (134, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:54.392213+00');
INSERT INTO public.bulletins VALUES (135, '0bdf0882-b54a-4a37-b408-25e92900e375', '[{"name":"outbox","subject":"telegram:main"},{"name":"outbox","subject":"telegram:main"}]', '2026-12-25 19:16:54.618709+00');

INSERT INTO public.cursors VALUES ('slack:main', 'DU0ANN', '1800000000.000001', '2026-12-25T19:16:27.827Z');

INSERT INTO public.events VALUES ('thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5', 1, '{"seq":1,"at":"2026-12-25T19:15:56.354Z","type":"run_queued","thread_id":"thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5","run_id":"run::83e061cd-c6fa-452d-8bf4-d1ac9c71799b","origin":"message","channel":"api","sender":null,"prompt":"Fail.","attachments":[]}');
INSERT INTO public.events VALUES ('thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5', 2, '{"seq":2,"at":"2026-12-25T19:15:57.257Z","type":"run_started","thread_id":"thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5","run_id":"run::83e061cd-c6fa-452d-8bf4-d1ac9c71799b","agent_id":"broken"}');
INSERT INTO public.events VALUES ('thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5', 3, '{"seq":3,"at":"2026-12-25T19:15:58.746Z","type":"run_ended","thread_id":"thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5","run_id":"run::83e061cd-c6fa-452d-8bf4-d1ac9c71799b","error":{"code":"agent_error","message":"`sh` exited with code 3."},"usage":null,"silent":false,"joined_run_id":null,"status":"failed"}');
INSERT INTO public.events VALUES ('thread::d3995b61-dbcb-470d-af57-688aedcc00c5', 1, '{"seq":1,"at":"2026-12-25T19:15:59.463Z","type":"run_queued","thread_id":"thread::d3995b61-dbcb-470d-af57-688aedcc00c5","run_id":"run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb","origin":"message","channel":"api","sender":null,"prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","attachments":[]}');
INSERT INTO public.events VALUES ('thread::d3995b61-dbcb-470d-af57-688aedcc00c5', 2, '{"seq":2,"at":"2026-12-25T19:16:00.468Z","type":"run_started","thread_id":"thread::d3995b61-dbcb-470d-af57-688aedcc00c5","run_id":"run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb","agent_id":"echo"}');
INSERT INTO public.events VALUES ('thread::d3995b61-dbcb-470d-af57-688aedcc00c5', 3, '{"seq":3,"at":"2026-12-25T19:16:01.067Z","type":"text","thread_id":"thread::d3995b61-dbcb-470d-af57-688aedcc00c5","run_id":"run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb","text":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line"}');
INSERT INTO public.events VALUES ('thread::d3995b61-dbcb-470d-af57-688aedcc00c5', 4, '{"seq":4,"at":"2026-12-25T19:16:01.182Z","type":"run_ended","thread_id":"thread::d3995b61-dbcb-470d-af57-688aedcc00c5","run_id":"run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 1, '{"seq":1,"at":"2026-12-25T19:16:01.726Z","type":"run_queued","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","origin":"message","channel":"api","sender":null,"prompt":"shell echo remembered","attachments":[]}');
INSERT INTO public.events VALUES ('thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 2, '{"seq":2,"at":"2026-12-25T19:16:01.870Z","type":"run_started","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","agent_id":"acp"}');
INSERT INTO public.events VALUES ('thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 3, '{"seq":3,"at":"2026-12-25T19:16:05.923Z","type":"text","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","text":"Running it."}');
INSERT INTO public.events VALUES ('thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 4, '{"seq":4,"at":"2026-12-25T19:16:05.923Z","type":"tool_started","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","call_id":"82b7179c-3669-4392-9944-b4f9352f3fdd","server":null,"tool":"execute","arguments":{"command":"echo remembered"}}');
INSERT INTO public.events VALUES ('thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 5, '{"seq":5,"at":"2026-12-25T19:16:05.923Z","type":"tool_ended","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","call_id":"82b7179c-3669-4392-9944-b4f9352f3fdd","outcome":"ok","result":"remembered\n","duration_ms":104}');
INSERT INTO public.events VALUES ('thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 6, '{"seq":6,"at":"2026-12-25T19:16:06.058Z","type":"text","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","text":"remembered\n"}');
INSERT INTO public.events VALUES ('thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 7, '{"seq":7,"at":"2026-12-25T19:16:06.216Z","type":"notice","code":"mcp_unconfirmed","message":"The agent never listed the gateway''s tools, and may have run without them.","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4"}');
INSERT INTO public.events VALUES ('thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 8, '{"seq":8,"at":"2026-12-25T19:16:06.308Z","type":"run_ended","thread_id":"thread::16015587-47b1-41b7-9cc2-a8292d5c7973","run_id":"run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4","error":null,"usage":{"input_tokens":3,"output_tokens":2,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25},"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 1, '{"seq":1,"at":"2026-12-25T19:16:06.642Z","type":"run_queued","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}');
INSERT INTO public.events VALUES ('thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 2, '{"seq":2,"at":"2026-12-25T19:16:07.032Z","type":"run_started","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3","agent_id":"held"}');
INSERT INTO public.events VALUES ('thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 3, '{"seq":3,"at":"2026-12-25T19:16:07.684Z","type":"text","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3","text":"done"}');
INSERT INTO public.events VALUES ('thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 4, '{"seq":4,"at":"2026-12-25T19:16:07.762Z","type":"run_ended","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 5, '{"seq":5,"at":"2026-12-25T19:16:07.971Z","type":"run_queued","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3","origin":"message","channel":"api","sender":null,"prompt":"Look.","attachments":[{"attachment_id":"attachment::56e99088-4c88-4731-83d1-b58ab45eb789","name":"picture.png","path":"{{home}}/.garyx/attachments/aa42e069-9471-4eb7-9df8-90dbfbd060eb/56e99088-4c88-4731-83d1-b58ab45eb789/picture.png","bytes":14,"media_type":"image/png"}]}');
INSERT INTO public.events VALUES ('thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 6, '{"seq":6,"at":"2026-12-25T19:16:08.397Z","type":"run_started","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3","agent_id":"held"}');
INSERT INTO public.events VALUES ('thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 7, '{"seq":7,"at":"2026-12-25T19:16:08.834Z","type":"text","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3","text":"I see."}');
INSERT INTO public.events VALUES ('thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 8, '{"seq":8,"at":"2026-12-25T19:16:08.986Z","type":"run_ended","thread_id":"thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb","run_id":"run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 18, '{"seq":18,"at":"2026-12-25T19:16:14.012Z","type":"tool_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","call_id":"call::1737a3b2-ca7e-4adf-a7d2-41d892c85f0f","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","reason":"To check"}}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 19, '{"seq":19,"at":"2026-12-25T19:16:14.029Z","type":"followup_scheduled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","schedule_id":"followup::1317e1e9-0ed6-4888-a500-24166171cddc","scheduled_for":"2026-12-25T20:16:14.029Z","prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","reason":"To check","watch":null}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 20, '{"seq":20,"at":"2026-12-25T19:16:14.093Z","type":"tool_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","call_id":"call::1737a3b2-ca7e-4adf-a7d2-41d892c85f0f","outcome":"ok","result":"{\"schedule_id\":\"followup::1317e1e9-0ed6-4888-a500-24166171cddc\",\"scheduled_for\":\"2026-12-25T20:16:14.029Z\",\"replaced_previous\":false}","duration_ms":54}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 3, '{"seq":3,"at":"2026-12-25T19:16:19.106Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::329ccfc9-16f0-4c55-979c-7fb62ed7f66b","server":"garyx","tool":"search","arguments":{"query":"Denied by a rule"}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 4, '{"seq":4,"at":"2026-12-25T19:16:19.130Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::329ccfc9-16f0-4c55-979c-7fb62ed7f66b","outcome":"denied","result":"The user''s rules deny garyx.search. It was not called.","duration_ms":50.9}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 5, '{"seq":5,"at":"2026-12-25T19:16:19.301Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::17ed2412-0c1b-4245-a421-84b2ec493004","server":"notes","tool":"read","arguments":{"file":"note.txt"}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 6, '{"seq":6,"at":"2026-12-25T19:16:19.399Z","type":"approval_requested","approval_id":"approval::ae6f425c-5435-4151-87a5-caae529833a9","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T19:16:19.599Z","call_id":"call::17ed2412-0c1b-4245-a421-84b2ec493004"}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 7, '{"seq":7,"at":"2026-12-25T19:16:19.554Z","type":"approval_resolved","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","approval_id":"approval::ae6f425c-5435-4151-87a5-caae529833a9","status":"expired","answered_by":null}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 8, '{"seq":8,"at":"2026-12-25T19:16:19.618Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::17ed2412-0c1b-4245-a421-84b2ec493004","outcome":"denied","result":"Nobody approved this in time, so it was not done.","duration_ms":338.5}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 13, '{"seq":13,"at":"2026-12-25T19:16:20.254Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::61202b3b-a14f-41f4-a962-a9b8391bc965","server":"notes","tool":"read","arguments":{"file":"note.txt"}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 14, '{"seq":14,"at":"2026-12-25T19:16:20.268Z","type":"approval_requested","approval_id":"approval::f5851c8e-2c1c-4da4-82e1-aeeaf72ae4ca","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:20.268Z","call_id":"call::61202b3b-a14f-41f4-a962-a9b8391bc965"}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 15, '{"seq":15,"at":"2026-12-25T19:16:20.350Z","type":"approval_resolved","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","approval_id":"approval::f5851c8e-2c1c-4da4-82e1-aeeaf72ae4ca","status":"allowed","answered_by":{"channel":"api","sender":null}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 16, '{"seq":16,"at":"2026-12-25T19:16:20.527Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::61202b3b-a14f-41f4-a962-a9b8391bc965","outcome":"ok","result":"As it was.","duration_ms":293.9}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 17, '{"seq":17,"at":"2026-12-25T19:16:20.589Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::2640661d-ce3d-4778-9e7c-e16ced54b720","server":"notes","tool":"read","arguments":{"file":"note.txt"}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 18, '{"seq":18,"at":"2026-12-25T19:16:20.605Z","type":"approval_requested","approval_id":"approval::6eac74a6-a6f8-4461-a2cf-a3b89441222c","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:20.605Z","call_id":"call::2640661d-ce3d-4778-9e7c-e16ced54b720"}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 19, '{"seq":19,"at":"2026-12-25T19:16:20.735Z","type":"approval_resolved","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","approval_id":"approval::6eac74a6-a6f8-4461-a2cf-a3b89441222c","status":"allowed_for_thread","answered_by":{"channel":"api","sender":null}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 20, '{"seq":20,"at":"2026-12-25T19:16:20.947Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::2640661d-ce3d-4778-9e7c-e16ced54b720","outcome":"ok","result":"As it was.","duration_ms":368.7}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 2, '{"seq":2,"at":"2026-12-25T19:16:11.346Z","type":"run_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","agent_id":"held"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 3, '{"seq":3,"at":"2026-12-25T19:16:11.704Z","type":"tool_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::bd80d193-cce6-4df3-a05f-94f637aa3e41","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Replaced."}}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 4, '{"seq":4,"at":"2026-12-25T19:16:11.780Z","type":"followup_scheduled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::66718b4b-c918-4fa5-afda-0d00c8d9b733","scheduled_for":"2026-12-25T20:16:11.780Z","prompt":"Replaced.","reason":null,"watch":null}');
INSERT INTO public.events VALUES ('thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 4, '{"seq":4,"at":"2026-12-25T19:16:15.451Z","type":"followup_scheduled","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","schedule_id":"followup::40353e03-c52f-4137-b4ed-dad70f7031a1","scheduled_for":"2026-12-29T23:16:15.451Z","prompt":"The note has changed.","reason":null,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}}');
INSERT INTO public.events VALUES ('thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 5, '{"seq":5,"at":"2026-12-25T19:16:15.698Z","type":"tool_ended","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","call_id":"call::da70fbe4-7841-4ecf-a081-dbda061fab19","outcome":"ok","result":"{\"schedule_id\":\"followup::40353e03-c52f-4137-b4ed-dad70f7031a1\",\"scheduled_for\":\"2026-12-29T23:16:15.451Z\",\"replaced_previous\":false}","duration_ms":759.8}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 1, '{"seq":1,"at":"2026-12-25T19:16:18.618Z","type":"run_queued","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 2, '{"seq":2,"at":"2026-12-25T19:16:18.812Z","type":"run_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful"}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 9, '{"seq":9,"at":"2026-12-25T19:16:19.822Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::cbb4a2cb-2b0f-4ebd-aff4-a5f5198a8eb5","server":"notes","tool":"read","arguments":{"file":"note.txt"}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 10, '{"seq":10,"at":"2026-12-25T19:16:19.953Z","type":"approval_requested","approval_id":"approval::67e3dbf6-7efa-497c-a72a-154681a01cdc","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:19.953Z","call_id":"call::cbb4a2cb-2b0f-4ebd-aff4-a5f5198a8eb5"}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 11, '{"seq":11,"at":"2026-12-25T19:16:20.140Z","type":"approval_resolved","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","approval_id":"approval::67e3dbf6-7efa-497c-a72a-154681a01cdc","status":"denied","answered_by":{"channel":"api","sender":null}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 12, '{"seq":12,"at":"2026-12-25T19:16:20.184Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::cbb4a2cb-2b0f-4ebd-aff4-a5f5198a8eb5","outcome":"denied","result":"A person denied this. It was not done. Do not try it another way.","duration_ms":376.6}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 23, '{"seq":23,"at":"2026-12-25T19:16:21.420Z","type":"text","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","text":"done"}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 24, '{"seq":24,"at":"2026-12-25T19:16:21.442Z","type":"run_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 1, '{"seq":1,"at":"2026-12-25T19:16:11.157Z","type":"run_queued","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 5, '{"seq":5,"at":"2026-12-25T19:16:12.033Z","type":"tool_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::bd80d193-cce6-4df3-a05f-94f637aa3e41","outcome":"ok","result":"{\"schedule_id\":\"followup::66718b4b-c918-4fa5-afda-0d00c8d9b733\",\"scheduled_for\":\"2026-12-25T20:16:11.780Z\",\"replaced_previous\":false}","duration_ms":265.9}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 6, '{"seq":6,"at":"2026-12-25T19:16:12.108Z","type":"tool_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::341c2b12-c1c9-4a56-a891-166324ac123e","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Cancelled."}}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 7, '{"seq":7,"at":"2026-12-25T19:16:12.165Z","type":"followup_cancelled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::66718b4b-c918-4fa5-afda-0d00c8d9b733","cause":"replaced"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 8, '{"seq":8,"at":"2026-12-25T19:16:12.165Z","type":"followup_scheduled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::f4ad7b0e-67c3-45e6-952f-5b1b76da2c8c","scheduled_for":"2026-12-25T20:16:12.165Z","prompt":"Cancelled.","reason":null,"watch":null}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 9, '{"seq":9,"at":"2026-12-25T19:16:12.279Z","type":"tool_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::341c2b12-c1c9-4a56-a891-166324ac123e","outcome":"ok","result":"{\"schedule_id\":\"followup::f4ad7b0e-67c3-45e6-952f-5b1b76da2c8c\",\"scheduled_for\":\"2026-12-25T20:16:12.165Z\",\"replaced_previous\":true}","duration_ms":162.5}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 10, '{"seq":10,"at":"2026-12-25T19:16:12.381Z","type":"followup_cancelled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::f4ad7b0e-67c3-45e6-952f-5b1b76da2c8c","cause":"cancelled"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 11, '{"seq":11,"at":"2026-12-25T19:16:12.534Z","type":"tool_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::9fdd9e17-7f66-4ee9-8810-4082ad1e602a","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":1,"prompt":"Fired."}}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 12, '{"seq":12,"at":"2026-12-25T19:16:12.620Z","type":"followup_scheduled","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::adc9b0bb-3dd9-4404-8050-fef78940cb95","scheduled_for":"2026-12-25T19:16:13.620Z","prompt":"Fired.","reason":null,"watch":null}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 13, '{"seq":13,"at":"2026-12-25T19:16:12.751Z","type":"tool_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","call_id":"call::9fdd9e17-7f66-4ee9-8810-4082ad1e602a","outcome":"ok","result":"{\"schedule_id\":\"followup::adc9b0bb-3dd9-4404-8050-fef78940cb95\",\"scheduled_for\":\"2026-12-25T19:16:13.620Z\",\"replaced_previous\":false}","duration_ms":217.1}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 14, '{"seq":14,"at":"2026-12-25T19:16:13.038Z","type":"text","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","text":"done"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 15, '{"seq":15,"at":"2026-12-25T19:16:13.108Z","type":"run_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 16, '{"seq":16,"at":"2026-12-25T19:16:13.661Z","type":"run_queued","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","origin":"followup","channel":"api","sender":null,"prompt":"[This is a scheduled follow-up, not a message from the user. It was set at 2026-12-25T19:16:12.620Z for 2026-12-25T19:16:13.620Z, and fired on time. If there is nothing to report, answer exactly NO_REPLY.]\n\nFired.","attachments":[]}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 17, '{"seq":17,"at":"2026-12-25T19:16:13.823Z","type":"run_started","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","agent_id":"held"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 21, '{"seq":21,"at":"2026-12-25T19:16:14.273Z","type":"text","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","text":"NO_REPLY"}');
INSERT INTO public.events VALUES ('thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 22, '{"seq":22,"at":"2026-12-25T19:16:14.321Z","type":"run_ended","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","error":null,"usage":null,"silent":true,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 1, '{"seq":1,"at":"2026-12-25T19:16:14.518Z","type":"run_queued","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}');
INSERT INTO public.events VALUES ('thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 2, '{"seq":2,"at":"2026-12-25T19:16:14.663Z","type":"run_started","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","agent_id":"held"}');
INSERT INTO public.events VALUES ('thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 3, '{"seq":3,"at":"2026-12-25T19:16:14.952Z","type":"tool_started","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","call_id":"call::da70fbe4-7841-4ecf-a081-dbda061fab19","server":"garyx","tool":"schedule_followup","arguments":{"prompt":"The note has changed.","delay_seconds":360000,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}}}');
INSERT INTO public.events VALUES ('thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 6, '{"seq":6,"at":"2026-12-25T19:16:15.988Z","type":"text","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","text":"done"}');
INSERT INTO public.events VALUES ('thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 7, '{"seq":7,"at":"2026-12-25T19:16:16.040Z","type":"run_ended","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 1, '{"seq":1,"at":"2026-12-25T19:16:16.369Z","type":"run_queued","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}');
INSERT INTO public.events VALUES ('thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 2, '{"seq":2,"at":"2026-12-25T19:16:16.541Z","type":"run_started","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","agent_id":"held"}');
INSERT INTO public.events VALUES ('thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 3, '{"seq":3,"at":"2026-12-25T19:16:16.962Z","type":"tool_started","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","call_id":"call::50409c69-4911-4153-bacb-a3b42295aa23","server":"garyx","tool":"schedule_followup","arguments":{"prompt":"This note never changes.","delay_seconds":360000,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}}}');
INSERT INTO public.events VALUES ('thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 4, '{"seq":4,"at":"2026-12-25T19:16:17.458Z","type":"followup_scheduled","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","schedule_id":"followup::ece618a1-a076-4d60-8b7b-ccede56c448b","scheduled_for":"2026-12-29T23:16:17.458Z","prompt":"This note never changes.","reason":null,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}}');
INSERT INTO public.events VALUES ('thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 5, '{"seq":5,"at":"2026-12-25T19:16:17.638Z","type":"tool_ended","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","call_id":"call::50409c69-4911-4153-bacb-a3b42295aa23","outcome":"ok","result":"{\"schedule_id\":\"followup::ece618a1-a076-4d60-8b7b-ccede56c448b\",\"scheduled_for\":\"2026-12-29T23:16:17.458Z\",\"replaced_previous\":false}","duration_ms":666.8}');
INSERT INTO public.events VALUES ('thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 6, '{"seq":6,"at":"2026-12-25T19:16:17.981Z","type":"text","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","text":"done"}');
INSERT INTO public.events VALUES ('thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 7, '{"seq":7,"at":"2026-12-25T19:16:18.129Z","type":"run_ended","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 2, '{"seq":2,"at":"2026-12-25T19:16:23.994Z","type":"run_started","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","agent_id":"held"}');
INSERT INTO public.events VALUES ('thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 1, '{"seq":1,"at":"2026-12-25T19:16:26.059Z","type":"run_queued","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Stopped by a usage limit\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nlimit","attachments":[]}');
INSERT INTO public.events VALUES ('thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 3, '{"seq":3,"at":"2026-12-25T19:16:27.696Z","type":"followup_scheduled","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","schedule_id":"followup::a8aa3b1a-c078-4b10-9f6a-8d5f3541fdfa","scheduled_for":"2026-12-25T19:21:27.700Z","prompt":"Carry on with this request, without repeating what is already done:\n[This is the user''s automation \"Stopped by a usage limit\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nlimit","reason":"a usage limit stopped a run","watch":null}');
INSERT INTO public.events VALUES ('thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 4, '{"seq":4,"at":"2026-12-25T19:16:27.696Z","type":"notice","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","code":"waiting_for_limit","message":"A usage limit stopped this run. It will be continued at 2026-12-25T19:21:27.700Z, unless you run `garyx followup cancel followup::a8aa3b1a-c078-4b10-9f6a-8d5f3541fdfa`."}');
INSERT INTO public.events VALUES ('thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 5, '{"seq":5,"at":"2026-12-25T19:16:27.696Z","type":"run_ended","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","error":{"code":"rate_limited","message":"The agent acp reached a rate or usage limit: Too many requests\nTry again later, or check your plan''s usage."},"usage":null,"silent":false,"joined_run_id":null,"status":"failed"}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 21, '{"seq":21,"at":"2026-12-25T19:16:21.108Z","type":"tool_started","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::e1b705d0-957c-4575-943f-23f0530a6878","server":"notes","tool":"read","arguments":{"file":"missing.txt"}}');
INSERT INTO public.events VALUES ('thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 22, '{"seq":22,"at":"2026-12-25T19:16:21.164Z","type":"tool_ended","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","call_id":"call::e1b705d0-957c-4575-943f-23f0530a6878","outcome":"error","result":"No such note.","duration_ms":68.4}');
INSERT INTO public.events VALUES ('thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 1, '{"seq":1,"at":"2026-12-25T19:16:21.571Z","type":"run_queued","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}');
INSERT INTO public.events VALUES ('thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 2, '{"seq":2,"at":"2026-12-25T19:16:21.701Z","type":"run_started","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","agent_id":"careful"}');
INSERT INTO public.events VALUES ('thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 7, '{"seq":7,"at":"2026-12-25T19:16:22.435Z","type":"run_ended","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","error":{"code":"interrupted","message":"The run was stopped on request."},"usage":null,"silent":false,"joined_run_id":null,"status":"interrupted"}');
INSERT INTO public.events VALUES ('thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 1, '{"seq":1,"at":"2026-12-25T19:16:22.955Z","type":"run_queued","thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Twice a day\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nTwice a day.","attachments":[]}');
INSERT INTO public.events VALUES ('thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 2, '{"seq":2,"at":"2026-12-25T19:16:23.161Z","type":"run_started","thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","agent_id":"echo"}');
INSERT INTO public.events VALUES ('thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 1, '{"seq":1,"at":"2026-12-25T19:16:23.814Z","type":"run_queued","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Once\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nOnce.","attachments":[]}');
INSERT INTO public.events VALUES ('thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 3, '{"seq":3,"at":"2026-12-25T19:16:25.642Z","type":"text","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","text":"done"}');
INSERT INTO public.events VALUES ('thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 4, '{"seq":4,"at":"2026-12-25T19:16:25.663Z","type":"run_ended","thread_id":"thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba","run_id":"run::6538c5dd-d6ce-4520-ae32-27b165758a4c","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 2, '{"seq":2,"at":"2026-12-25T19:16:26.127Z","type":"run_started","thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","agent_id":"acp"}');
INSERT INTO public.events VALUES ('thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 1, '{"seq":1,"at":"2026-12-25T19:16:27.937Z","type":"run_queued","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","origin":"message","channel":"slack","sender":"U0ANN","reply_to":{"account":"slack:main","chat":"DU0ANN"},"prompt":"Hello from Slack.","attachments":[]}');
INSERT INTO public.events VALUES ('thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 3, '{"seq":3,"at":"2026-12-25T19:16:28.280Z","type":"text","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","text":"Hello from Slack."}');
INSERT INTO public.events VALUES ('thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 4, '{"seq":4,"at":"2026-12-25T19:16:28.382Z","type":"run_ended","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 1, '{"seq":1,"at":"2026-12-25T19:16:29.304Z","type":"run_queued","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","origin":"message","channel":"telegram","sender":"101","reply_to":{"account":"telegram:main","chat":"101"},"prompt":"Hello from Telegram.","attachments":[]}');
INSERT INTO public.events VALUES ('thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 2, '{"seq":2,"at":"2026-12-25T19:16:29.470Z","type":"run_started","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","agent_id":"echo"}');
INSERT INTO public.events VALUES ('thread::238490ba-33d0-489d-b4fd-89fa67933869', 1, '{"seq":1,"at":"2026-12-25T19:16:31.209Z","type":"run_queued","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","origin":"message","channel":"telegram","sender":"101","reply_to":{"account":"telegram:main","chat":"-100/7"},"prompt":"In a topic.","attachments":[]}');
INSERT INTO public.events VALUES ('thread::238490ba-33d0-489d-b4fd-89fa67933869', 2, '{"seq":2,"at":"2026-12-25T19:16:31.308Z","type":"run_started","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","agent_id":"echo"}');
INSERT INTO public.events VALUES ('thread::5333c669-972e-49d1-b284-bf4502f6be82', 1, '{"seq":1,"at":"2026-12-25T19:16:45.247Z","type":"run_queued","thread_id":"thread::5333c669-972e-49d1-b284-bf4502f6be82","run_id":"run::184fb986-b549-4aaa-ac7e-9b7dda891f3e","origin":"message","channel":"api","sender":"member","prompt":"Mine.","attachments":[]}');
INSERT INTO public.events VALUES ('thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 3, '{"seq":3,"at":"2026-12-25T19:16:21.894Z","type":"tool_started","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","call_id":"call::37589088-7259-4ecf-8034-7d470dda6420","server":"notes","tool":"read","arguments":{"file":"note.txt"}}');
INSERT INTO public.events VALUES ('thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 4, '{"seq":4,"at":"2026-12-25T19:16:21.940Z","type":"approval_requested","approval_id":"approval::1003adc7-2fa3-4a71-9d55-bffe4e2a39d0","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:21.940Z","call_id":"call::37589088-7259-4ecf-8034-7d470dda6420"}');
INSERT INTO public.events VALUES ('thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 5, '{"seq":5,"at":"2026-12-25T19:16:22.135Z","type":"approval_resolved","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","approval_id":"approval::1003adc7-2fa3-4a71-9d55-bffe4e2a39d0","status":"cancelled","answered_by":null}');
INSERT INTO public.events VALUES ('thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 6, '{"seq":6,"at":"2026-12-25T19:16:22.269Z","type":"tool_ended","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","call_id":"call::37589088-7259-4ecf-8034-7d470dda6420","outcome":"cancelled","result":"The run has ended.","duration_ms":184.7}');
INSERT INTO public.events VALUES ('thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 3, '{"seq":3,"at":"2026-12-25T19:16:23.364Z","type":"text","thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","text":"[This is the user''s automation \"Twice a day\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nTwice a day."}');
INSERT INTO public.events VALUES ('thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 4, '{"seq":4,"at":"2026-12-25T19:16:23.410Z","type":"run_ended","thread_id":"thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe","run_id":"run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 2, '{"seq":2,"at":"2026-12-25T19:16:28.003Z","type":"run_started","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","agent_id":"echo"}');
INSERT INTO public.events VALUES ('thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 3, '{"seq":3,"at":"2026-12-25T19:16:29.604Z","type":"text","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","text":"Hello from Telegram."}');
INSERT INTO public.events VALUES ('thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 4, '{"seq":4,"at":"2026-12-25T19:16:29.624Z","type":"run_ended","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::238490ba-33d0-489d-b4fd-89fa67933869', 3, '{"seq":3,"at":"2026-12-25T19:16:31.486Z","type":"text","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","text":"In a topic."}');
INSERT INTO public.events VALUES ('thread::238490ba-33d0-489d-b4fd-89fa67933869', 4, '{"seq":4,"at":"2026-12-25T19:16:31.515Z","type":"run_ended","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::5333c669-972e-49d1-b284-bf4502f6be82', 2, '{"seq":2,"at":"2026-12-25T19:16:45.346Z","type":"run_started","thread_id":"thread::5333c669-972e-49d1-b284-bf4502f6be82","run_id":"run::184fb986-b549-4aaa-ac7e-9b7dda891f3e","agent_id":"echo"}');
INSERT INTO public.events VALUES ('thread::5333c669-972e-49d1-b284-bf4502f6be82', 3, '{"seq":3,"at":"2026-12-25T19:16:45.666Z","type":"text","thread_id":"thread::5333c669-972e-49d1-b284-bf4502f6be82","run_id":"run::184fb986-b549-4aaa-ac7e-9b7dda891f3e","text":"Mine."}');
INSERT INTO public.events VALUES ('thread::5333c669-972e-49d1-b284-bf4502f6be82', 4, '{"seq":4,"at":"2026-12-25T19:16:45.720Z","type":"run_ended","thread_id":"thread::5333c669-972e-49d1-b284-bf4502f6be82","run_id":"run::184fb986-b549-4aaa-ac7e-9b7dda891f3e","error":null,"usage":null,"silent":false,"joined_run_id":null,"status":"completed"}');
INSERT INTO public.events VALUES ('thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 1, '{"seq":1,"at":"2026-12-25T19:16:53.246Z","type":"run_queued","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}');
INSERT INTO public.events VALUES ('thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 2, '{"seq":2,"at":"2026-12-25T19:16:53.390Z","type":"run_started","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","agent_id":"careful"}');
INSERT INTO public.events VALUES ('thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 3, '{"seq":3,"at":"2026-12-25T19:16:53.552Z","type":"tool_started","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","call_id":"call::5c76740b-afe1-464d-b6c1-434dbb6b8e2c","server":"notes","tool":"read","arguments":{"file":"note.txt"}}');
INSERT INTO public.events VALUES ('thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 4, '{"seq":4,"at":"2026-12-25T19:16:53.600Z","type":"approval_requested","approval_id":"approval::c25296a1-0a55-4fff-8198-4399bc6db3c9","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::8d272277-84d3-41f7-a086-7422c80d5935","agent_id":"careful","channel":"api","sender":null,"server":"notes","tool":"read","arguments":{"file":"note.txt"},"expires_at":"2026-12-25T20:16:53.600Z","call_id":"call::5c76740b-afe1-464d-b6c1-434dbb6b8e2c"}');
INSERT INTO public.events VALUES ('thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 5, '{"seq":5,"at":"2026-12-25T19:16:53.702Z","type":"run_queued","thread_id":"thread::68b242fb-054d-4cb2-b911-92e620fdb2fb","run_id":"run::fa486325-ed32-4ce2-9793-e844f6fa3f64","origin":"message","channel":"api","sender":null,"prompt":"Next in line.","attachments":[{"attachment_id":"attachment::592388ed-113e-4630-9fd3-9935dddceac0","name":"picture.png","path":"{{home}}/.garyx/attachments/68b242fb-054d-4cb2-b911-92e620fdb2fb/592388ed-113e-4630-9fd3-9935dddceac0/picture.png","bytes":14,"media_type":"image/png"}]}');

INSERT INTO public.followups VALUES (3, 'followup::adc9b0bb-3dd9-4404-8050-fef78940cb95', 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'run::a81ad74d-9200-4335-b7f8-5532fcc13a86', '2026-12-25T19:16:13.620Z', '{"thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","schedule_id":"followup::adc9b0bb-3dd9-4404-8050-fef78940cb95","scheduled_for":"2026-12-25T19:16:13.620Z","prompt":"Fired.","reason":null,"watch":null,"created_at":"2026-12-25T19:16:12.620Z"}', 'run::8ad45574-e611-4004-9893-9f82773b0196', NULL, NULL);
INSERT INTO public.followups VALUES (4, 'followup::1317e1e9-0ed6-4888-a500-24166171cddc', 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'run::8ad45574-e611-4004-9893-9f82773b0196', '2026-12-25T20:16:14.029Z', '{"thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","schedule_id":"followup::1317e1e9-0ed6-4888-a500-24166171cddc","scheduled_for":"2026-12-25T20:16:14.029Z","prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","reason":"To check","watch":null,"created_at":"2026-12-25T19:16:14.029Z"}', NULL, NULL, NULL);
INSERT INTO public.followups VALUES (5, 'followup::40353e03-c52f-4137-b4ed-dad70f7031a1', 'thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 'run::b987597f-7105-4d5b-8268-9e58cc1755ab', '2026-12-29T23:16:15.451Z', '{"thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","schedule_id":"followup::40353e03-c52f-4137-b4ed-dad70f7031a1","scheduled_for":"2026-12-29T23:16:15.451Z","prompt":"The note has changed.","reason":null,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600},"created_at":"2026-12-25T19:16:15.451Z"}', NULL, '{"digest":"949b0c49a33244e0c657087bf0ea050f3469944283d46dd221c48113412e3204","failures":0}', '2026-12-25T20:16:15.451Z');
INSERT INTO public.followups VALUES (6, 'followup::ece618a1-a076-4d60-8b7b-ccede56c448b', 'thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 'run::1c290b18-977a-488a-be56-cf6fcf1c498e', '2026-12-29T23:16:17.458Z', '{"thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","schedule_id":"followup::ece618a1-a076-4d60-8b7b-ccede56c448b","scheduled_for":"2026-12-29T23:16:17.458Z","prompt":"This note never changes.","reason":null,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600},"created_at":"2026-12-25T19:16:17.458Z"}', NULL, '{"digest":"949b0c49a33244e0c657087bf0ea050f3469944283d46dd221c48113412e3204","failures":0}', '2026-12-25T20:16:17.458Z');
INSERT INTO public.followups VALUES (7, 'followup::a8aa3b1a-c078-4b10-9f6a-8d5f3541fdfa', 'thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 'run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14', '2026-12-25T19:21:27.700Z', '{"thread_id":"thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b","run_id":"run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14","schedule_id":"followup::a8aa3b1a-c078-4b10-9f6a-8d5f3541fdfa","scheduled_for":"2026-12-25T19:21:27.700Z","prompt":"Carry on with this request, without repeating what is already done:\n[This is the user''s automation \"Stopped by a usage limit\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nlimit","reason":"a usage limit stopped a run","watch":null,"created_at":"2026-12-25T19:16:27.696Z"}', NULL, NULL, NULL);

INSERT INTO public.inbox VALUES (1, 'slack:main', 'DU0ANN/1800000000.000001', 'DU0ANN', '2026-12-25T19:16:27.827Z', NULL);
INSERT INTO public.inbox VALUES (2, 'telegram:main', '7000/101/1', '101', '2026-12-25T19:16:28.990Z', NULL);
INSERT INTO public.inbox VALUES (3, 'telegram:main', '7000/101/1000', '101', '2026-12-25T19:16:29.802Z', NULL);
INSERT INTO public.inbox VALUES (4, 'telegram:main', '7000/-100/5', '-100/7', '2026-12-25T19:16:31.112Z', NULL);
INSERT INTO public.inbox VALUES (5, 'telegram:main', '7000/102/13', '102', '2026-12-25T19:16:53.941Z', '{"key":"7000/102/13","chat":"102","isDirect":true,"sender":"102","senderName":"User 102","isAddressed":false,"text":"Still coming in.","files":[{"name":"incoming.bin","bytes":14,"source":"12"}]}');

INSERT INTO public.migrations VALUES (1);

INSERT INTO public.nodes VALUES ('first', '0bdf0882-b54a-4a37-b408-25e92900e375', 1, '{"agents":["echo","broken","held","careful","acp","probe"],"folders":{},"max_concurrent_runs":8,"node_id":"first","term":"0bdf0882-b54a-4a37-b408-25e92900e375","origin":"{{host}}:{{home}}/.garyx","version":"0.1.0","state":"up","draining":false,"workspaces_dir":"{{home}}/.garyx/workspaces","timeout_seconds":60,"joined_at":"2026-12-25T19:15:41.539Z"}');
INSERT INTO public.nodes VALUES ('second', '3ba96e6c-9032-47ad-8e9b-da555d441113', 0, '{"agents":["held","probe"],"folders":{},"max_concurrent_runs":8,"node_id":"second","term":"3ba96e6c-9032-47ad-8e9b-da555d441113","origin":"{{host}}:{{home}}/second","version":"0.1.0","state":"stopped","draining":true,"workspaces_dir":"{{home}}/second/workspaces","timeout_seconds":20,"joined_at":"2026-12-25T19:16:51.543Z"}');

INSERT INTO public.outbox VALUES (1, 'delivery::d1435767-face-4f6a-95d7-999e678853a0', 'slack:main', 'DU0ANN', 'sent', '2026-12-25T19:16:28.382Z', '{"delivery_id":"delivery::d1435767-face-4f6a-95d7-999e678853a0","account":"slack:main","chat":"DU0ANN","room":"DU0ANN","summary":"Hello from Slack.","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:28.382Z"}', '{"status":"sent","sent_parts":1,"message_id":"1800000000.000004","unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 1, 'thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', NULL, NULL);
INSERT INTO public.outbox VALUES (4, 'delivery::6230e93a-dc9a-4fdd-941d-3097dc70546b', 'telegram:main', '101', 'sent', '2026-12-25T19:16:29.624Z', '{"delivery_id":"delivery::6230e93a-dc9a-4fdd-941d-3097dc70546b","account":"telegram:main","chat":"101","room":"101","summary":"Hello from Telegram.","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:29.624Z"}', '{"status":"sent","sent_parts":1,"message_id":"2","unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 1, 'thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', NULL, NULL);
INSERT INTO public.outbox VALUES (2, 'delivery::3d907bcd-5087-4b53-afe0-84495e5cec19', 'slack:main', 'DU0ANN', 'sent', '2026-12-25T19:16:28.382Z', '{"delivery_id":"delivery::3d907bcd-5087-4b53-afe0-84495e5cec19","account":"slack:main","chat":"DU0ANN","room":"DU0ANN","summary":"","thread_id":"thread::5d228842-a83a-44f2-a7eb-6240f870b9d2","run_id":"run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2","ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:28.382Z"}', '{"status":"sent","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 0, 'thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', NULL, NULL);
INSERT INTO public.outbox VALUES (5, 'delivery::b6b0f11e-adbf-4d80-bb75-382d35a42f00', 'telegram:main', '101', 'sent', '2026-12-25T19:16:29.624Z', '{"delivery_id":"delivery::b6b0f11e-adbf-4d80-bb75-382d35a42f00","account":"telegram:main","chat":"101","room":"101","summary":"","thread_id":"thread::c1e06682-a71b-434d-8043-cf8fad2fbec4","run_id":"run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1","ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:29.624Z"}', '{"status":"sent","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 0, 'thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', NULL, NULL);
INSERT INTO public.outbox VALUES (6, 'delivery::1e71f168-414e-4ccf-bc0c-8550e9b4d099', 'telegram:main', '101', 'sent', '2026-12-25T19:16:29.983Z', '{"delivery_id":"delivery::1e71f168-414e-4ccf-bc0c-8550e9b4d099","account":"telegram:main","chat":"101","room":"101","summary":"Now on a3393353 Untitled (echo, idle) Workspace: {{home}}/.garyx/workspaces/a3393353-50b4-4b3c-9509-08cfc…","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:29.983Z"}', '{"status":"sent","sent_parts":1,"message_id":"4","unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 1, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (7, 'delivery::c8e1ccd8-5b3b-40bd-8818-90286fd8e06c', 'telegram:main', '-100', 'sent', '2026-12-25T19:16:31.515Z', '{"delivery_id":"delivery::c8e1ccd8-5b3b-40bd-8818-90286fd8e06c","account":"telegram:main","chat":"-100/7","room":"-100","summary":"In a topic.","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:31.515Z"}', '{"status":"sent","sent_parts":1,"message_id":"6","unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 1, 'thread::238490ba-33d0-489d-b4fd-89fa67933869', NULL, NULL);
INSERT INTO public.outbox VALUES (9, 'delivery::af51f463-0259-4e11-8f77-7207d63839b1', 'telegram:main', '666', 'sent', '2026-12-25T19:16:31.719Z', '{"delivery_id":"delivery::af51f463-0259-4e11-8f77-7207d63839b1","account":"telegram:main","chat":"666","room":"666","summary":"This bot is private, and your message was not passed on. Your id is 666. Its owner can let you in within the hour with:…","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:31.719Z"}', '{"status":"sent","sent_parts":1,"message_id":"8","unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 1, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (10, 'delivery::dae2a551-6884-4b1e-b3d5-8cf10f29b5c7', 'telegram:main', '666', 'sent', '2026-12-25T19:16:31.868Z', '{"delivery_id":"delivery::dae2a551-6884-4b1e-b3d5-8cf10f29b5c7","account":"telegram:main","chat":"666","room":"666","summary":"You are paired. Send your message again, or /help.","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:31.868Z"}', '{"status":"sent","sent_parts":1,"message_id":"9","unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 1, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (8, 'delivery::4a00ddac-e53e-4733-96bf-7397e4a19801', 'telegram:main', '-100', 'sent', '2026-12-25T19:16:31.515Z', '{"delivery_id":"delivery::4a00ddac-e53e-4733-96bf-7397e4a19801","account":"telegram:main","chat":"-100/7","room":"-100","summary":"","thread_id":"thread::238490ba-33d0-489d-b4fd-89fa67933869","run_id":"run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f","ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:31.515Z"}', '{"status":"sent","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 0, 'thread::238490ba-33d0-489d-b4fd-89fa67933869', NULL, NULL);
INSERT INTO public.outbox VALUES (3, 'delivery::663da62e-4376-423c-8406-e623aa62c474', 'slack:main', 'DU0BOB', 'unknown', '2026-12-25T19:16:29.034Z', '{"delivery_id":"delivery::663da62e-4376-423c-8406-e623aa62c474","account":"slack:main","chat":"DU0BOB","room":"DU0BOB","summary":"To be unknown.","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:29.034Z"}', '{"status":"unknown","sent_parts":0,"message_id":null,"unknown_attempts":5,"in_doubt":true,"as_plain":false,"error":"Slack did not answer (UND_ERR_SOCKET)."}', 1, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (14, 'delivery::247db2f7-7824-45d0-9479-86ab359fef49', 'telegram:main', '101', 'pending', '2026-12-25T19:16:54.623Z', '{"delivery_id":"delivery::247db2f7-7824-45d0-9479-86ab359fef49","account":"telegram:main","chat":"101","room":"101","summary":"Never tried.","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:54.623Z"}', '{}', 1, NULL, NULL, '{"kind":"text","text":"Never tried.","markdown":true}');
INSERT INTO public.outbox VALUES (11, 'delivery::79773210-fa0e-434c-90cd-398b393002eb', 'telegram:main', '667', 'sent', '2026-12-25T19:16:32.981Z', '{"delivery_id":"delivery::79773210-fa0e-434c-90cd-398b393002eb","account":"telegram:main","chat":"667","room":"667","summary":"This bot is private, and your message was not passed on. Your id is 667. Its owner can let you in within the hour with:…","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:32.981Z"}', '{"status":"sent","sent_parts":1,"message_id":"11","unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 1, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (12, 'delivery::143d78b0-c83d-47e1-acea-3cc2a5f9d7be', 'telegram:main', '101', 'failed', '2026-12-25T19:16:33.208Z', '{"delivery_id":"delivery::143d78b0-c83d-47e1-acea-3cc2a5f9d7be","account":"telegram:main","chat":"101","room":"101","summary":"To be failed.","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:33.208Z"}', '{"status":"failed","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":true,"error":"Telegram answered 400: the bot was blocked."}', 1, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (13, 'delivery::e14a3371-e4fc-45ba-952a-75f919018e12', 'telegram:main', '101', 'sending', '2026-12-25T19:16:54.393Z', '{"delivery_id":"delivery::e14a3371-e4fc-45ba-952a-75f919018e12","account":"telegram:main","chat":"101","room":"101","summary":"Cut off.","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:54.393Z"}', '{"status":"sending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null}', 1, NULL, NULL, '{"kind":"text","text":"Cut off.","markdown":true}');
INSERT INTO public.outbox VALUES (15, 'delivery::1ea3fc89-a443-45eb-8f9b-5db6ebf22bac', 'telegram:main', '101', 'pending', '2026-12-25T19:16:54.623Z', '{"delivery_id":"delivery::1ea3fc89-a443-45eb-8f9b-5db6ebf22bac","account":"telegram:main","chat":"101","room":"101","summary":"picture.png","thread_id":null,"run_id":null,"ref":null,"status":"pending","sent_parts":0,"message_id":null,"unknown_attempts":0,"in_doubt":false,"as_plain":false,"error":null,"created_at":"2026-12-25T19:16:54.623Z"}', '{}', 1, NULL, NULL, '{"kind":"file","name":"picture.png","base64":"iVBORw0KGgoA//6AJ1w="}');

INSERT INTO public.pairings VALUES (1, 'telegram:main', '666', '{"account":"telegram:main","chat":"666","sender":"666","sender_name":"User 666","status":"paired","code":"MAFNEUSP","owner":false,"created_at":"2026-12-25T19:16:31.719Z","expires_at":null}', NULL);
INSERT INTO public.pairings VALUES (3, 'telegram:main', '667', '{"account":"telegram:main","chat":"667","sender":"667","sender_name":"User 667","status":"pending","code":"UWQ6C5QK","owner":false,"created_at":"2026-12-25T19:16:32.981Z","expires_at":"2026-12-25T20:16:32.981Z"}', '2026-12-25T20:16:32.981Z');

INSERT INTO public.passages VALUES (1, 'thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5', 1, 'fail.');
INSERT INTO public.passages VALUES (2, 'thread::d3995b61-dbcb-470d-af57-688aedcc00c5', 1, 'žluťoučký kůň 🐎 said "it''s 100%_done" \ 日本語
and a second line');
INSERT INTO public.passages VALUES (3, 'thread::d3995b61-dbcb-470d-af57-688aedcc00c5', 3, 'žluťoučký kůň 🐎 said "it''s 100%_done" \ 日本語
and a second line');
INSERT INTO public.passages VALUES (4, 'thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 1, 'shell echo remembered');
INSERT INTO public.passages VALUES (5, 'thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 3, 'running it.');
INSERT INTO public.passages VALUES (6, 'thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 6, 'remembered
');
INSERT INTO public.passages VALUES (7, 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 1, 'hold');
INSERT INTO public.passages VALUES (8, 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 3, 'done');
INSERT INTO public.passages VALUES (9, 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 5, 'look.');
INSERT INTO public.passages VALUES (10, 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 7, 'i see.');
INSERT INTO public.passages VALUES (13, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 1, 'hold');
INSERT INTO public.passages VALUES (14, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 14, 'done');
INSERT INTO public.passages VALUES (15, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 16, '[this is a scheduled follow-up, not a message from the user. it was set at 2026-12-25t19:16:12.620z for 2026-12-25t19:16:13.620z, and fired on time. if there is nothing to report, answer exactly no_reply.]

fired.');
INSERT INTO public.passages VALUES (16, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 21, 'no_reply');
INSERT INTO public.passages VALUES (17, 'thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 1, 'hold');
INSERT INTO public.passages VALUES (18, 'thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 6, 'done');
INSERT INTO public.passages VALUES (19, 'thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 1, 'hold');
INSERT INTO public.passages VALUES (20, 'thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 6, 'done');
INSERT INTO public.passages VALUES (21, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 1, 'hold');
INSERT INTO public.passages VALUES (22, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 23, 'done');
INSERT INTO public.passages VALUES (23, 'thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 1, 'hold');
INSERT INTO public.passages VALUES (24, 'thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 1, '[this is the user''s automation "twice a day", not a message typed just now. if there is nothing to report, answer exactly no_reply.]

twice a day.');
INSERT INTO public.passages VALUES (25, 'thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 3, '[this is the user''s automation "twice a day", not a message typed just now. if there is nothing to report, answer exactly no_reply.]

twice a day.');
INSERT INTO public.passages VALUES (26, 'thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 1, '[this is the user''s automation "once", not a message typed just now. if there is nothing to report, answer exactly no_reply.]

once.');
INSERT INTO public.passages VALUES (27, 'thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 3, 'done');
INSERT INTO public.passages VALUES (28, 'thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 1, '[this is the user''s automation "stopped by a usage limit", not a message typed just now. if there is nothing to report, answer exactly no_reply.]

limit');
INSERT INTO public.passages VALUES (29, 'thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 1, 'hello from slack.');
INSERT INTO public.passages VALUES (30, 'thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 3, 'hello from slack.');
INSERT INTO public.passages VALUES (31, 'thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 1, 'hello from telegram.');
INSERT INTO public.passages VALUES (32, 'thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 3, 'hello from telegram.');
INSERT INTO public.passages VALUES (33, 'thread::238490ba-33d0-489d-b4fd-89fa67933869', 1, 'in a topic.');
INSERT INTO public.passages VALUES (34, 'thread::238490ba-33d0-489d-b4fd-89fa67933869', 3, 'in a topic.');
INSERT INTO public.passages VALUES (35, 'thread::5333c669-972e-49d1-b284-bf4502f6be82', 1, 'mine.');
INSERT INTO public.passages VALUES (36, 'thread::5333c669-972e-49d1-b284-bf4502f6be82', 3, 'mine.');
INSERT INTO public.passages VALUES (37, 'thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 1, 'hold');
INSERT INTO public.passages VALUES (38, 'thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 5, 'next in line.');

INSERT INTO public.receipts VALUES ('thread::d3995b61-dbcb-470d-af57-688aedcc00c5 a-command', '{"reply":"Now on d0ea0efe Untitled (echo, idle)\nWorkspace: {{home}}/.garyx/workspaces/d0ea0efe-8aa1-4f4c-8887-95b697eb7b5f","thread_id":"thread::d0ea0efe-8aa1-4f4c-8887-95b697eb7b5f"}', '2026-12-25T19:16:01.558Z');
INSERT INTO public.receipts VALUES ('telegram:main telegram:main 7000/101/1000', '{"reply":"Now on a3393353 Untitled (echo, idle)\nWorkspace: {{home}}/.garyx/workspaces/a3393353-50b4-4b3c-9509-08cfcada2ab6","thread_id":"thread::a3393353-50b4-4b3c-9509-08cfcada2ab6"}', '2026-12-25T19:16:29.966Z');

INSERT INTO public.runs VALUES (1, 'run::83e061cd-c6fa-452d-8bf4-d1ac9c71799b', 'thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5', 'failed', '{"origin":"message","channel":"api","sender":null,"prompt":"Fail.","attachments":[]}', '{"error":{"code":"agent_error","message":"`sh` exited with code 3."},"usage":null,"silent":false,"joined_run_id":null,"text":""}', '2026-12-25T19:15:56.354Z', 1, '3094561080-3888083241-1463975011-3637411562', 'broken', '2026-12-25T19:15:57.257Z', '2026-12-25T19:15:58.746Z');
INSERT INTO public.runs VALUES (2, 'run::720ea2fc-679b-4f36-9eda-ba78fb5e12cb', 'thread::d3995b61-dbcb-470d-af57-688aedcc00c5', 'completed', '{"origin":"message","channel":"api","sender":null,"prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line"}', '2026-12-25T19:15:59.463Z', 1, 'a-message', 'echo', '2026-12-25T19:16:00.468Z', '2026-12-25T19:16:01.182Z');
INSERT INTO public.runs VALUES (3, 'run::f16ae15a-e4f8-4b9e-b2a9-ddb999c6c9d4', 'thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 'completed', '{"origin":"message","channel":"api","sender":null,"prompt":"shell echo remembered","attachments":[]}', '{"error":null,"usage":{"input_tokens":3,"output_tokens":2,"cache_read_tokens":0,"cache_write_tokens":0,"cost_usd":0.25},"silent":false,"joined_run_id":null,"text":"Running it.\n\nremembered\n"}', '2026-12-25T19:16:01.726Z', 1, '1560098495-2195746883-462689238-1217666934', 'acp', '2026-12-25T19:16:01.870Z', '2026-12-25T19:16:06.308Z');
INSERT INTO public.runs VALUES (4, 'run::d2ee13a9-f081-4744-b25a-fd6d3dee2bd3', 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 'completed', '{"origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"done"}', '2026-12-25T19:16:06.642Z', 1, '2529093777-475415984-3253357502-235916618', 'held', '2026-12-25T19:16:07.032Z', '2026-12-25T19:16:07.762Z');
INSERT INTO public.runs VALUES (5, 'run::b8bd17ae-f4d3-49fa-a89d-2d9ff35c8bc3', 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 'completed', '{"origin":"message","channel":"api","sender":null,"prompt":"Look.","attachments":[{"attachment_id":"attachment::56e99088-4c88-4731-83d1-b58ab45eb789","name":"picture.png","path":"{{home}}/.garyx/attachments/aa42e069-9471-4eb7-9df8-90dbfbd060eb/56e99088-4c88-4731-83d1-b58ab45eb789/picture.png","bytes":14,"media_type":"image/png"}]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"I see."}', '2026-12-25T19:16:07.971Z', 5, '3367785946-349690234-3175336440-2093188049', 'held', '2026-12-25T19:16:08.397Z', '2026-12-25T19:16:08.986Z');
INSERT INTO public.runs VALUES (7, 'run::a81ad74d-9200-4335-b7f8-5532fcc13a86', 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'completed', '{"origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"done"}', '2026-12-25T19:16:11.157Z', 1, '952199441-2731334712-3902905088-3241572370', 'held', '2026-12-25T19:16:11.346Z', '2026-12-25T19:16:13.108Z');
INSERT INTO public.runs VALUES (8, 'run::8ad45574-e611-4004-9893-9f82773b0196', 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'completed', '{"origin":"followup","channel":"api","sender":null,"prompt":"[This is a scheduled follow-up, not a message from the user. It was set at 2026-12-25T19:16:12.620Z for 2026-12-25T19:16:13.620Z, and fired on time. If there is nothing to report, answer exactly NO_REPLY.]\n\nFired.","attachments":[]}', '{"error":null,"usage":null,"silent":true,"joined_run_id":null,"text":"NO_REPLY"}', '2026-12-25T19:16:13.661Z', 16, 'followup::adc9b0bb-3dd9-4404-8050-fef78940cb95', 'held', '2026-12-25T19:16:13.823Z', '2026-12-25T19:16:14.321Z');
INSERT INTO public.runs VALUES (9, 'run::b987597f-7105-4d5b-8268-9e58cc1755ab', 'thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 'completed', '{"origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"done"}', '2026-12-25T19:16:14.518Z', 1, '3933551642-2761124201-3618118001-1977258073', 'held', '2026-12-25T19:16:14.663Z', '2026-12-25T19:16:16.040Z');
INSERT INTO public.runs VALUES (10, 'run::1c290b18-977a-488a-be56-cf6fcf1c498e', 'thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 'completed', '{"origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"done"}', '2026-12-25T19:16:16.369Z', 1, '1641817077-1447321865-3854638592-3437387814', 'held', '2026-12-25T19:16:16.541Z', '2026-12-25T19:16:18.129Z');
INSERT INTO public.runs VALUES (11, 'run::04823acd-635c-4380-a5bd-790018a0e7e6', 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'completed', '{"origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"done"}', '2026-12-25T19:16:18.618Z', 1, '2178630363-2164199873-2688044395-471430106', 'careful', '2026-12-25T19:16:18.812Z', '2026-12-25T19:16:21.442Z');
INSERT INTO public.runs VALUES (12, 'run::3cc265bf-1499-4431-b4d9-0c7da0719f8f', 'thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 'interrupted', '{"origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}', '{"error":{"code":"interrupted","message":"The run was stopped on request."},"usage":null,"silent":false,"joined_run_id":null,"text":""}', '2026-12-25T19:16:21.571Z', 1, '2732090403-1054681607-1339368809-2010551737', 'careful', '2026-12-25T19:16:21.701Z', '2026-12-25T19:16:22.435Z');
INSERT INTO public.runs VALUES (13, 'run::ba82f4c0-7e3c-4f8b-b9fc-929fffbb22c0', 'thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 'completed', '{"origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Twice a day\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nTwice a day.","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"[This is the user''s automation \"Twice a day\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nTwice a day."}', '2026-12-25T19:16:22.955Z', 1, NULL, 'echo', '2026-12-25T19:16:23.161Z', '2026-12-25T19:16:23.410Z');
INSERT INTO public.runs VALUES (14, 'run::6538c5dd-d6ce-4520-ae32-27b165758a4c', 'thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 'completed', '{"origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Once\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nOnce.","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"done"}', '2026-12-25T19:16:23.814Z', 1, NULL, 'held', '2026-12-25T19:16:23.994Z', '2026-12-25T19:16:25.663Z');
INSERT INTO public.runs VALUES (16, 'run::664dedc2-ea83-4bf7-b7ad-d51ccee23ab2', 'thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 'completed', '{"origin":"message","channel":"slack","sender":"U0ANN","reply_to":{"account":"slack:main","chat":"DU0ANN"},"prompt":"Hello from Slack.","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"Hello from Slack."}', '2026-12-25T19:16:27.937Z', 1, 'slack:main DU0ANN/1800000000.000001', 'echo', '2026-12-25T19:16:28.003Z', '2026-12-25T19:16:28.382Z');
INSERT INTO public.runs VALUES (15, 'run::3f92d781-0d55-45ff-b5b3-3eeb2bdd3a14', 'thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 'failed', '{"origin":"automation","channel":"api","sender":null,"prompt":"[This is the user''s automation \"Stopped by a usage limit\", not a message typed just now. If there is nothing to report, answer exactly NO_REPLY.]\n\nlimit","attachments":[]}', '{"error":{"code":"rate_limited","message":"The agent acp reached a rate or usage limit: Too many requests\nTry again later, or check your plan''s usage."},"usage":null,"silent":false,"joined_run_id":null,"text":""}', '2026-12-25T19:16:26.059Z', 1, NULL, 'acp', '2026-12-25T19:16:26.127Z', '2026-12-25T19:16:27.696Z');
INSERT INTO public.runs VALUES (17, 'run::17cd07d6-cfc9-4f00-bcb0-7abe3e1925d1', 'thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 'completed', '{"origin":"message","channel":"telegram","sender":"101","reply_to":{"account":"telegram:main","chat":"101"},"prompt":"Hello from Telegram.","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"Hello from Telegram."}', '2026-12-25T19:16:29.304Z', 1, 'telegram:main 7000/101/1', 'echo', '2026-12-25T19:16:29.470Z', '2026-12-25T19:16:29.624Z');
INSERT INTO public.runs VALUES (18, 'run::90e0e9a8-1297-4cfa-95fa-eefcee1bd77f', 'thread::238490ba-33d0-489d-b4fd-89fa67933869', 'completed', '{"origin":"message","channel":"telegram","sender":"101","reply_to":{"account":"telegram:main","chat":"-100/7"},"prompt":"In a topic.","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"In a topic."}', '2026-12-25T19:16:31.209Z', 1, 'telegram:main 7000/-100/5', 'echo', '2026-12-25T19:16:31.308Z', '2026-12-25T19:16:31.515Z');
INSERT INTO public.runs VALUES (19, 'run::184fb986-b549-4aaa-ac7e-9b7dda891f3e', 'thread::5333c669-972e-49d1-b284-bf4502f6be82', 'completed', '{"origin":"message","channel":"api","sender":"member","prompt":"Mine.","attachments":[]}', '{"error":null,"usage":null,"silent":false,"joined_run_id":null,"text":"Mine."}', '2026-12-25T19:16:45.247Z', 1, '1526204498-2137359289-738015374-3471197194', 'echo', '2026-12-25T19:16:45.346Z', '2026-12-25T19:16:45.720Z');
INSERT INTO public.runs VALUES (20, 'run::8d272277-84d3-41f7-a086-7422c80d5935', 'thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 'running', '{"origin":"message","channel":"api","sender":null,"prompt":"hold","attachments":[]}', '{"text":"","error":null,"usage":null,"silent":false,"joined_run_id":null}', '2026-12-25T19:16:53.246Z', 1, '409064349-3390715321-3572776246-2071715923', 'careful', '2026-12-25T19:16:53.390Z', NULL);
INSERT INTO public.runs VALUES (21, 'run::fa486325-ed32-4ce2-9793-e844f6fa3f64', 'thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 'queued', '{"origin":"message","channel":"api","sender":null,"prompt":"Next in line.","attachments":[{"attachment_id":"attachment::592388ed-113e-4630-9fd3-9935dddceac0","name":"picture.png","path":"{{home}}/.garyx/attachments/68b242fb-054d-4cb2-b911-92e620fdb2fb/592388ed-113e-4630-9fd3-9935dddceac0/picture.png","bytes":14,"media_type":"image/png"}]}', '{"text":"","error":null,"usage":null,"silent":false,"joined_run_id":null}', '2026-12-25T19:16:53.702Z', 5, '3310675484-1900294490-1438505884-3598741959', NULL, NULL, NULL);

INSERT INTO public.threads VALUES (1, 'thread::f8e915ce-431f-46ca-b539-6cfc6edeb84f', '"A worktree"', 'echo', '{{home}}/.garyx/workspaces/f8e915ce-431f-46ca-b539-6cfc6edeb84f', 'worktree', 'null', '2026-12-25T19:15:55.853Z', '2026-12-25T19:15:55.853Z', 0, 0, 0, 'first');
INSERT INTO public.threads VALUES (18, 'thread::a3393353-50b4-4b3c-9509-08cfcada2ab6', 'null', 'echo', '{{home}}/.garyx/workspaces/a3393353-50b4-4b3c-9509-08cfcada2ab6', 'private', 'null', '2026-12-25T19:16:29.930Z', '2026-12-25T19:16:29.930Z', 0, 0, 0, 'first');
INSERT INTO public.threads VALUES (16, 'thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', '"Hello from Slack."', 'echo', '{{home}}/.garyx/workspaces/5d228842-a83a-44f2-a7eb-6240f870b9d2', 'private', 'null', '2026-12-25T19:16:27.878Z', '2026-12-25T19:16:28.382Z', 0, 0, 4, 'first');
INSERT INTO public.threads VALUES (5, 'thread::16015587-47b1-41b7-9cc2-a8292d5c7973', '"shell echo remembered"', 'acp', '{{home}}/.garyx/workspaces/16015587-47b1-41b7-9cc2-a8292d5c7973', 'private', '{"agent_id":"acp","provider_type":"acp","token":"{\"id\":\"14a16aa6-904d-40bc-8f79-ae62c9520687\",\"usd\":0.25,\"instructions\":\"4WSIvg4YzGmucaDDR8k8liSILyHAHs6F8BkN89Z0AfI\"}"}', '2026-12-25T19:16:01.643Z', '2026-12-25T19:16:06.308Z', 0, 0, 8, 'first');
INSERT INTO public.threads VALUES (2, 'thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5', '"Fail."', 'broken', '{{home}}/project', 'folder', 'null', '2026-12-25T19:15:56.008Z', '2026-12-25T19:15:58.746Z', 0, 0, 3, 'first');
INSERT INTO public.threads VALUES (15, 'thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', '"[This is the user''s automation \"Stopped by a usage limit\", not a message typed …"', 'acp', '{{home}}/.garyx/workspaces/d891bd9a-5638-448b-9c97-e0a051fd5e1b', 'private', '{"agent_id":"acp","provider_type":"acp","token":"{\"id\":\"4143c2b8-6159-458c-b708-7637e64289ac\"}"}', '2026-12-25T19:16:25.924Z', '2026-12-25T19:16:27.696Z', 0, 0, 5, 'first');
INSERT INTO public.threads VALUES (12, 'thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', '"hold"', 'careful', '{{home}}/.garyx/workspaces/11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 'private', 'null', '2026-12-25T19:16:21.528Z', '2026-12-25T19:16:22.435Z', 0, 0, 7, 'first');
INSERT INTO public.threads VALUES (9, 'thread::e3908666-cd01-4bbc-8979-faff66e49d6e', '"hold"', 'held', '{{home}}/.garyx/workspaces/e3908666-cd01-4bbc-8979-faff66e49d6e', 'private', 'null', '2026-12-25T19:16:14.464Z', '2026-12-25T19:16:16.040Z', 0, 0, 7, 'first');
INSERT INTO public.threads VALUES (3, 'thread::d3995b61-dbcb-470d-af57-688aedcc00c5', '"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語 and a second line"', 'echo', '{{home}}/.garyx/workspaces/d3995b61-dbcb-470d-af57-688aedcc00c5', 'private', 'null', '2026-12-25T19:15:59.159Z', '2026-12-25T19:16:01.182Z', 0, 0, 4, 'first');
INSERT INTO public.threads VALUES (4, 'thread::d0ea0efe-8aa1-4f4c-8887-95b697eb7b5f', 'null', 'echo', '{{home}}/.garyx/workspaces/d0ea0efe-8aa1-4f4c-8887-95b697eb7b5f', 'private', 'null', '2026-12-25T19:16:01.492Z', '2026-12-25T19:16:01.492Z', 0, 0, 0, 'first');
INSERT INTO public.threads VALUES (14, 'thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', '"[This is the user''s automation \"Once\", not a message typed just now. If there i…"', 'held', '{{home}}/.garyx/workspaces/2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 'private', 'null', '2026-12-25T19:16:23.574Z', '2026-12-25T19:16:25.663Z', 0, 0, 4, 'first');
INSERT INTO public.threads VALUES (11, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', '"hold"', 'careful', '{{home}}/.garyx/workspaces/decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'private', 'null', '2026-12-25T19:16:18.528Z', '2026-12-25T19:16:21.442Z', 0, 0, 24, 'first');
INSERT INTO public.threads VALUES (6, 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', '"hold"', 'held', '{{home}}/.garyx/workspaces/aa42e069-9471-4eb7-9df8-90dbfbd060eb', 'private', 'null', '2026-12-25T19:16:06.533Z', '2026-12-25T19:16:08.986Z', 0, 0, 8, 'first');
INSERT INTO public.threads VALUES (8, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', '"hold"', 'held', '{{home}}/.garyx/workspaces/2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'private', 'null', '2026-12-25T19:16:11.076Z', '2026-12-25T19:16:14.321Z', 1, 0, 22, 'first');
INSERT INTO public.threads VALUES (19, 'thread::238490ba-33d0-489d-b4fd-89fa67933869', '"In a topic."', 'echo', '{{home}}/.garyx/workspaces/238490ba-33d0-489d-b4fd-89fa67933869', 'private', 'null', '2026-12-25T19:16:31.176Z', '2026-12-25T19:16:31.515Z', 0, 0, 4, 'first');
INSERT INTO public.threads VALUES (10, 'thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', '"hold"', 'held', '{{home}}/.garyx/workspaces/5c0a2890-1d4d-4df4-b678-c89cf25012ad', 'private', 'null', '2026-12-25T19:16:16.254Z', '2026-12-25T19:16:18.129Z', 0, 0, 7, 'first');
INSERT INTO public.threads VALUES (13, 'thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', '"Twice a day"', 'echo', '{{home}}/.garyx/workspaces/2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 'private', 'null', '2026-12-25T19:16:22.955Z', '2026-12-25T19:16:23.410Z', 0, 0, 4, 'first');
INSERT INTO public.threads VALUES (20, 'thread::5333c669-972e-49d1-b284-bf4502f6be82', '"Mine."', 'echo', '{{home}}/.garyx/workspaces/5333c669-972e-49d1-b284-bf4502f6be82', 'private', 'null', '2026-12-25T19:16:45.202Z', '2026-12-25T19:16:45.720Z', 0, 0, 4, 'first');
INSERT INTO public.threads VALUES (17, 'thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', '"Hello from Telegram."', 'echo', '{{home}}/.garyx/workspaces/c1e06682-a71b-434d-8043-cf8fad2fbec4', 'private', 'null', '2026-12-25T19:16:29.104Z', '2026-12-25T19:16:29.624Z', 0, 0, 4, 'first');
INSERT INTO public.threads VALUES (21, 'thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', '"hold"', 'careful', '{{home}}/.garyx/workspaces/68b242fb-054d-4cb2-b911-92e620fdb2fb', 'private', 'null', '2026-12-25T19:16:53.185Z', '2026-12-25T19:16:53.702Z', 0, 0, 5, 'first');
INSERT INTO public.threads VALUES (22, 'thread::e3c47c86-60a0-4122-911c-3432d0fc9ced', 'null', 'echo', '{{home}}/.garyx/workspaces/e3c47c86-60a0-4122-911c-3432d0fc9ced', 'private', 'null', '2026-12-25T19:16:54.126Z', '2026-12-25T19:16:54.126Z', 0, 0, 0, 'first');

INSERT INTO public.tokens VALUES (1, 'token::e7dec36a-e552-418e-a220-e3951acb5d07', 'e8dd26f315a4eed74ec610d9ffe85a3eb1134f12856d4435f0e783729892585e', 'link', '2026-12-25T19:15:43.342Z', NULL, '2026-12-25T19:30:43.342Z');
INSERT INTO public.tokens VALUES (2, 'token::ff78c9f8-0577-4c91-99bc-00fae8081144', '9e1cd1aa71b4f0f0ede2d0cdefbdc86180d1084b851439070795cc07c276858f', 'member', '2026-12-25T19:16:44.942Z', 'member', NULL);
INSERT INTO public.tokens VALUES (3, 'token::099a2152-7b3b-4872-8402-329c45a7d486', '8c1dbcb2df38d8073363af63125a73782985388d49eb5098a1d89b50eb18ca73', 'session', '2026-12-25T19:16:45.004Z', NULL, '2027-01-24T19:16:45.004Z');
INSERT INTO public.tokens VALUES (4, 'token::3f5fb69a-29bf-4948-8800-790fc4804383', '869fcb381d8c6917ff9b974851f20eaeb2aacc11fc74ffcb99f8dea24d560bc7', 'link', '2026-12-25T19:16:45.111Z', NULL, '2026-12-25T19:31:45.111Z');
INSERT INTO public.tokens VALUES (5, 'token::1aceee31-ecce-4f73-a599-8ad93b0685f8', 'b63aeb05e274375a872354e1580884a2786a5aa2b0e2f7dac7303fedbbdb8891', 'link', '2026-12-25T19:16:52.485Z', NULL, '2026-12-25T19:31:52.485Z');

INSERT INTO public.tool_calls VALUES (1, 'thread::8132fb8d-230a-48b7-865e-761914dfa985', 'run::e7fe82d4-5759-4540-9310-e200ca409496', 'garyx', 'status', 'ok', '2026-12-25T19:16:10.272Z', '{"call_id":"call::2aba6bb4-9c8e-4c42-8ac9-bda9a794f497","thread_id":"thread::8132fb8d-230a-48b7-865e-761914dfa985","run_id":"run::e7fe82d4-5759-4540-9310-e200ca409496","channel":"api","sender":null,"agent_id":"held","server":"garyx","tool":"status","arguments":{},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:10.272Z","duration_ms":91.1}');
INSERT INTO public.tool_calls VALUES (2, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'run::a81ad74d-9200-4335-b7f8-5532fcc13a86', 'garyx', 'schedule_followup', 'ok', '2026-12-25T19:16:11.664Z', '{"call_id":"call::bd80d193-cce6-4df3-a05f-94f637aa3e41","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","channel":"api","sender":null,"agent_id":"held","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Replaced."},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:11.664Z","duration_ms":265.9}');
INSERT INTO public.tool_calls VALUES (3, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'run::a81ad74d-9200-4335-b7f8-5532fcc13a86', 'garyx', 'schedule_followup', 'ok', '2026-12-25T19:16:12.095Z', '{"call_id":"call::341c2b12-c1c9-4a56-a891-166324ac123e","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","channel":"api","sender":null,"agent_id":"held","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Cancelled."},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:12.095Z","duration_ms":162.5}');
INSERT INTO public.tool_calls VALUES (4, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'run::a81ad74d-9200-4335-b7f8-5532fcc13a86', 'garyx', 'schedule_followup', 'ok', '2026-12-25T19:16:12.493Z', '{"call_id":"call::9fdd9e17-7f66-4ee9-8810-4082ad1e602a","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::a81ad74d-9200-4335-b7f8-5532fcc13a86","channel":"api","sender":null,"agent_id":"held","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":1,"prompt":"Fired."},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:12.493Z","duration_ms":217.1}');
INSERT INTO public.tool_calls VALUES (5, 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 'run::8ad45574-e611-4004-9893-9f82773b0196', 'garyx', 'schedule_followup', 'ok', '2026-12-25T19:16:14.002Z', '{"call_id":"call::1737a3b2-ca7e-4adf-a7d2-41d892c85f0f","thread_id":"thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6","run_id":"run::8ad45574-e611-4004-9893-9f82773b0196","channel":"api","sender":null,"agent_id":"held","server":"garyx","tool":"schedule_followup","arguments":{"delay_seconds":3600,"prompt":"Žluťoučký kůň 🐎 said \"it''s 100%_done\" \\ 日本語\nand a second line","reason":"To check"},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:14.002Z","duration_ms":54}');
INSERT INTO public.tool_calls VALUES (6, 'thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 'run::b987597f-7105-4d5b-8268-9e58cc1755ab', 'notes', 'read', 'ok', '2026-12-25T19:16:15.339Z', '{"call_id":"call::7f6d8b27-aa67-41ad-923b-b66c29d16cec","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","channel":"api","sender":null,"agent_id":"held","server":"notes","tool":"read","arguments":{"file":"note.txt"},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:15.339Z","duration_ms":20}');
INSERT INTO public.tool_calls VALUES (7, 'thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 'run::b987597f-7105-4d5b-8268-9e58cc1755ab', 'garyx', 'schedule_followup', 'ok', '2026-12-25T19:16:14.899Z', '{"call_id":"call::da70fbe4-7841-4ecf-a081-dbda061fab19","thread_id":"thread::e3908666-cd01-4bbc-8979-faff66e49d6e","run_id":"run::b987597f-7105-4d5b-8268-9e58cc1755ab","channel":"api","sender":null,"agent_id":"held","server":"garyx","tool":"schedule_followup","arguments":{"prompt":"The note has changed.","delay_seconds":360000,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:14.899Z","duration_ms":759.8}');
INSERT INTO public.tool_calls VALUES (8, 'thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 'run::1c290b18-977a-488a-be56-cf6fcf1c498e', 'notes', 'read', 'ok', '2026-12-25T19:16:17.323Z', '{"call_id":"call::1c0bc24d-b5c1-4393-9ec3-23619f39177c","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","channel":"api","sender":null,"agent_id":"held","server":"notes","tool":"read","arguments":{"file":"note.txt"},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:17.323Z","duration_ms":7.6}');
INSERT INTO public.tool_calls VALUES (9, 'thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 'run::1c290b18-977a-488a-be56-cf6fcf1c498e', 'garyx', 'schedule_followup', 'ok', '2026-12-25T19:16:16.932Z', '{"call_id":"call::50409c69-4911-4153-bacb-a3b42295aa23","thread_id":"thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad","run_id":"run::1c290b18-977a-488a-be56-cf6fcf1c498e","channel":"api","sender":null,"agent_id":"held","server":"garyx","tool":"schedule_followup","arguments":{"prompt":"This note never changes.","delay_seconds":360000,"watch":{"server":"notes","tool":"read","arguments":{"file":"note.txt"},"every_seconds":3600}},"outcome":"ok","error":null,"approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:16.932Z","duration_ms":666.8}');
INSERT INTO public.tool_calls VALUES (10, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'run::04823acd-635c-4380-a5bd-790018a0e7e6', 'garyx', 'search', 'denied', '2026-12-25T19:16:19.068Z', '{"call_id":"call::329ccfc9-16f0-4c55-979c-7fb62ed7f66b","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","channel":"api","sender":null,"agent_id":"careful","server":"garyx","tool":"search","arguments":{"query":"Denied by a rule"},"outcome":"denied","error":"The user''s rules deny garyx.search. It was not called.","approval_id":null,"schedule_id":null,"started_at":"2026-12-25T19:16:19.068Z","duration_ms":50.9}');
INSERT INTO public.tool_calls VALUES (11, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'run::04823acd-635c-4380-a5bd-790018a0e7e6', 'notes', 'read', 'denied', '2026-12-25T19:16:19.268Z', '{"call_id":"call::17ed2412-0c1b-4245-a421-84b2ec493004","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","channel":"api","sender":null,"agent_id":"careful","server":"notes","tool":"read","arguments":{"file":"note.txt"},"outcome":"denied","error":"Nobody approved this in time, so it was not done.","approval_id":"approval::ae6f425c-5435-4151-87a5-caae529833a9","schedule_id":null,"started_at":"2026-12-25T19:16:19.268Z","duration_ms":338.5}');
INSERT INTO public.tool_calls VALUES (12, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'run::04823acd-635c-4380-a5bd-790018a0e7e6', 'notes', 'read', 'denied', '2026-12-25T19:16:19.795Z', '{"call_id":"call::cbb4a2cb-2b0f-4ebd-aff4-a5f5198a8eb5","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","channel":"api","sender":null,"agent_id":"careful","server":"notes","tool":"read","arguments":{"file":"note.txt"},"outcome":"denied","error":"A person denied this. It was not done. Do not try it another way.","approval_id":"approval::67e3dbf6-7efa-497c-a72a-154681a01cdc","schedule_id":null,"started_at":"2026-12-25T19:16:19.795Z","duration_ms":376.6}');
INSERT INTO public.tool_calls VALUES (13, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'run::04823acd-635c-4380-a5bd-790018a0e7e6', 'notes', 'read', 'ok', '2026-12-25T19:16:20.229Z', '{"call_id":"call::61202b3b-a14f-41f4-a962-a9b8391bc965","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","channel":"api","sender":null,"agent_id":"careful","server":"notes","tool":"read","arguments":{"file":"note.txt"},"outcome":"ok","error":null,"approval_id":"approval::f5851c8e-2c1c-4da4-82e1-aeeaf72ae4ca","schedule_id":null,"started_at":"2026-12-25T19:16:20.229Z","duration_ms":293.9}');
INSERT INTO public.tool_calls VALUES (14, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'run::04823acd-635c-4380-a5bd-790018a0e7e6', 'notes', 'read', 'ok', '2026-12-25T19:16:20.569Z', '{"call_id":"call::2640661d-ce3d-4778-9e7c-e16ced54b720","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","channel":"api","sender":null,"agent_id":"careful","server":"notes","tool":"read","arguments":{"file":"note.txt"},"outcome":"ok","error":null,"approval_id":"approval::6eac74a6-a6f8-4461-a2cf-a3b89441222c","schedule_id":null,"started_at":"2026-12-25T19:16:20.569Z","duration_ms":368.7}');
INSERT INTO public.tool_calls VALUES (15, 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 'run::04823acd-635c-4380-a5bd-790018a0e7e6', 'notes', 'read', 'error', '2026-12-25T19:16:21.071Z', '{"call_id":"call::e1b705d0-957c-4575-943f-23f0530a6878","thread_id":"thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c","run_id":"run::04823acd-635c-4380-a5bd-790018a0e7e6","channel":"api","sender":null,"agent_id":"careful","server":"notes","tool":"read","arguments":{"file":"missing.txt"},"outcome":"error","error":"No such note.","approval_id":"approval::6eac74a6-a6f8-4461-a2cf-a3b89441222c","schedule_id":null,"started_at":"2026-12-25T19:16:21.071Z","duration_ms":68.4}');
INSERT INTO public.tool_calls VALUES (16, 'thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 'run::3cc265bf-1499-4431-b4d9-0c7da0719f8f', 'notes', 'read', 'cancelled', '2026-12-25T19:16:21.872Z', '{"call_id":"call::37589088-7259-4ecf-8034-7d470dda6420","thread_id":"thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e","run_id":"run::3cc265bf-1499-4431-b4d9-0c7da0719f8f","channel":"api","sender":null,"agent_id":"careful","server":"notes","tool":"read","arguments":{"file":"note.txt"},"outcome":"cancelled","error":"The run has ended.","approval_id":"approval::1003adc7-2fa3-4a71-9d55-bffe4e2a39d0","schedule_id":null,"started_at":"2026-12-25T19:16:21.872Z","duration_ms":184.7}');

INSERT INTO public.totals VALUES ('threads', 21);

INSERT INTO public.usage VALUES ('2026-12-25', 'broken', 'thread::c83fe9d1-2e6b-42c9-9082-34282b67aff5', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'echo', 'thread::d3995b61-dbcb-470d-af57-688aedcc00c5', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'acp', 'thread::16015587-47b1-41b7-9cc2-a8292d5c7973', 1, 0, 0, 3, 2, 0, 0, 0.25);
INSERT INTO public.usage VALUES ('2026-12-25', 'held', 'thread::aa42e069-9471-4eb7-9df8-90dbfbd060eb', 2, 2, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'held', 'thread::8132fb8d-230a-48b7-865e-761914dfa985', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'held', 'thread::2eefc7c9-eb40-4340-aac7-7dcd84de41c6', 2, 2, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'held', 'thread::e3908666-cd01-4bbc-8979-faff66e49d6e', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'held', 'thread::5c0a2890-1d4d-4df4-b678-c89cf25012ad', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'careful', 'thread::decbe1e8-41c7-4d0d-a1cc-74f3f845025c', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'careful', 'thread::11a30fe3-77c8-4da4-bf51-20cfa1d3ce7e', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'echo', 'thread::2211fdae-df8b-4e80-bcf4-68f458d9e6fe', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'held', 'thread::2c4e01a3-9f5b-4609-9a83-4b1fbb9d04ba', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'acp', 'thread::d891bd9a-5638-448b-9c97-e0a051fd5e1b', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'echo', 'thread::5d228842-a83a-44f2-a7eb-6240f870b9d2', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'echo', 'thread::c1e06682-a71b-434d-8043-cf8fad2fbec4', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'echo', 'thread::238490ba-33d0-489d-b4fd-89fa67933869', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'echo', 'thread::5333c669-972e-49d1-b284-bf4502f6be82', 1, 1, 0, 0, 0, 0, 0, 0);
INSERT INTO public.usage VALUES ('2026-12-25', 'careful', 'thread::68b242fb-054d-4cb2-b911-92e620fdb2fb', 1, 1, 0, 0, 0, 0, 0, 0);

INSERT INTO public.writers VALUES ('first', '2481c5a3-1587-4d63-a5b5-2220d3486e81');
INSERT INTO public.writers VALUES ('second', 'b6c4df8e-3b43-46bd-8b3c-338f5a504be3');

SELECT pg_catalog.setval('public.activity_position_seq', 5, true);

SELECT pg_catalog.setval('public.approvals_position_seq', 11, true);

SELECT pg_catalog.setval('public.automations_position_seq', 11, true);

SELECT pg_catalog.setval('public.bindings_position_seq', 5, true);

SELECT pg_catalog.setval('public.bulletins_position_seq', 135, true);

SELECT pg_catalog.setval('public.followups_position_seq', 7, true);

SELECT pg_catalog.setval('public.inbox_position_seq', 5, true);

SELECT pg_catalog.setval('public.outbox_position_seq', 15, true);

SELECT pg_catalog.setval('public.pairings_position_seq', 3, true);

SELECT pg_catalog.setval('public.passages_passage_id_seq', 38, true);

SELECT pg_catalog.setval('public.runs_position_seq', 21, true);

SELECT pg_catalog.setval('public.threads_position_seq', 22, true);

SELECT pg_catalog.setval('public.tokens_position_seq', 5, true);

SELECT pg_catalog.setval('public.tool_calls_position_seq', 16, true);

ALTER TABLE ONLY pgboss.bam
    ADD CONSTRAINT bam_pkey PRIMARY KEY (id);

ALTER TABLE ONLY pgboss.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);

ALTER TABLE ONLY pgboss.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT job_common_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY pgboss.job_dependency
    ADD CONSTRAINT job_dependency_pkey PRIMARY KEY (child_name, child_id, parent_name, parent_id);

ALTER TABLE ONLY pgboss.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY pgboss.queue_stats
    ADD CONSTRAINT queue_stats_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY pgboss.queue_stats_20261225
    ADD CONSTRAINT queue_stats_20261225_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY pgboss.queue_stats_20261226
    ADD CONSTRAINT queue_stats_20261226_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY pgboss.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name, key);

ALTER TABLE ONLY pgboss.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (event, name);

ALTER TABLE ONLY pgboss.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);

ALTER TABLE ONLY pgboss.warning
    ADD CONSTRAINT warning_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (account);

ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_approval_id_key UNIQUE (approval_id);

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.attachments
    ADD CONSTRAINT attachments_pkey PRIMARY KEY (attachment_id);

ALTER TABLE ONLY public.automations
    ADD CONSTRAINT automations_automation_id_key UNIQUE (automation_id);

ALTER TABLE ONLY public.automations
    ADD CONSTRAINT automations_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.bulletins
    ADD CONSTRAINT bulletins_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.cursors
    ADD CONSTRAINT cursors_key PRIMARY KEY (account, name);

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_key PRIMARY KEY (thread_id, seq);

ALTER TABLE ONLY public.followups
    ADD CONSTRAINT followups_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.followups
    ADD CONSTRAINT followups_schedule_id_key UNIQUE (schedule_id);

ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);

ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (node_id);

ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_delivery_id_key UNIQUE (delivery_id);

ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.pairings
    ADD CONSTRAINT pairings_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_pkey PRIMARY KEY (passage_id);

ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (key);

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_run_id_key UNIQUE (run_id);

ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.threads
    ADD CONSTRAINT threads_thread_id_key UNIQUE (thread_id);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_token_id_key UNIQUE (token_id);

ALTER TABLE ONLY public.tool_calls
    ADD CONSTRAINT tool_calls_pkey PRIMARY KEY ("position");

ALTER TABLE ONLY public.totals
    ADD CONSTRAINT totals_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_key PRIMARY KEY (day, agent_id, thread_id);

ALTER TABLE ONLY public.writers
    ADD CONSTRAINT writers_pkey PRIMARY KEY (writer);

CREATE UNIQUE INDEX job_common_i1 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'created'::pgboss.job_state) AND (policy = 'short'::text));

CREATE INDEX job_common_i10 ON pgboss.job_common USING btree (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE ((state < 'active'::pgboss.job_state) AND (NOT blocked) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i11 ON pgboss.job_common USING btree (name, priority DESC, created_on, start_after) WHERE ((state < 'active'::pgboss.job_state) AND (NOT blocked));

CREATE INDEX job_common_i12 ON pgboss.job_common USING btree (source_root_id) WHERE (source_root_id IS NOT NULL);

CREATE UNIQUE INDEX job_common_i13 ON pgboss.job_common USING btree (name, singleton_key) WHERE ((state = 'created'::pgboss.job_state) AND upsert_by_key);

CREATE INDEX job_common_i14 ON pgboss.job_common USING btree (name, state, blocked, start_after) WHERE (state = ANY (ARRAY['created'::pgboss.job_state, 'retry'::pgboss.job_state, 'active'::pgboss.job_state, 'failed'::pgboss.job_state]));

CREATE INDEX job_common_i15 ON pgboss.job_common USING btree (name, created_on);

CREATE INDEX job_common_i16 ON pgboss.job_common USING btree (name, completed_on) WHERE (completed_on IS NOT NULL);

CREATE INDEX job_common_i17 ON pgboss.job_common USING btree (name, singleton_key, created_on) WHERE ((state < 'active'::pgboss.job_state) AND (singleton_key IS NOT NULL));

CREATE UNIQUE INDEX job_common_i2 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'active'::pgboss.job_state) AND (policy = 'singleton'::text));

CREATE UNIQUE INDEX job_common_i3 ON pgboss.job_common USING btree (name, state, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::pgboss.job_state) AND (policy = 'stately'::text));

CREATE UNIQUE INDEX job_common_i4 ON pgboss.job_common USING btree (name, singleton_on, COALESCE(singleton_key, ''::text)) WHERE ((state <> 'cancelled'::pgboss.job_state) AND (singleton_on IS NOT NULL));

CREATE UNIQUE INDEX job_common_i6 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::pgboss.job_state) AND (policy = 'exclusive'::text));

CREATE INDEX job_common_i7 ON pgboss.job_common USING btree (name, group_id) WHERE ((state = 'active'::pgboss.job_state) AND (group_id IS NOT NULL));

CREATE UNIQUE INDEX job_common_i8 ON pgboss.job_common USING btree (name, singleton_key) WHERE ((state = ANY (ARRAY['active'::pgboss.job_state, 'retry'::pgboss.job_state, 'failed'::pgboss.job_state])) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i9 ON pgboss.job_common USING btree (name, id) WHERE (blocking AND (state = 'completed'::pgboss.job_state));

CREATE INDEX job_dep_parent_idx ON pgboss.job_dependency USING btree (parent_name, parent_id);

CREATE INDEX queue_stats_i1 ON ONLY pgboss.queue_stats USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20261225_name_captured_on_deferred_count_queued_idx ON pgboss.queue_stats_20261225 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20261226_name_captured_on_deferred_count_queued_idx ON pgboss.queue_stats_20261226 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX warning_i1 ON pgboss.warning USING btree (created_on DESC);

CREATE INDEX activity_of_automation ON public.activity USING btree (automation_id, "position");

CREATE INDEX approvals_by_status ON public.approvals USING btree (status, "position");

CREATE INDEX approvals_of_thread ON public.approvals USING btree (thread_id, status, "position");

CREATE INDEX attachments_of_thread ON public.attachments USING btree (thread_id);

CREATE INDEX automations_due ON public.automations USING btree (next_run_at);

CREATE UNIQUE INDEX bindings_of_chat ON public.bindings USING btree (account, chat, thread_id);

CREATE INDEX bindings_of_creator ON public.bindings USING btree (account, creator, "position");

CREATE INDEX bindings_of_thread ON public.bindings USING btree (thread_id, "position");

CREATE INDEX followups_due ON public.followups USING btree (scheduled_for, "position") WHERE (woken_run_id IS NULL);

CREATE INDEX followups_of_run ON public.followups USING btree (run_id);

CREATE INDEX followups_of_thread ON public.followups USING btree (thread_id, woken_run_id, "position");

CREATE INDEX followups_pending ON public.followups USING btree ("position") WHERE (woken_run_id IS NULL);

CREATE INDEX followups_to_poll ON public.followups USING btree (poll_at) WHERE (poll_at IS NOT NULL);

CREATE UNIQUE INDEX inbox_by_key ON public.inbox USING btree (account, message_key);

CREATE INDEX inbox_waiting ON public.inbox USING btree (account, chat, "position") WHERE (waiting IS NOT NULL);

CREATE INDEX outbox_by_ref ON public.outbox USING btree (account, ref, "position");

CREATE INDEX outbox_unsent ON public.outbox USING btree (account, room, "position") WHERE (status = ANY (ARRAY['pending'::text, 'sending'::text]));

CREATE UNIQUE INDEX pairings_of_sender ON public.pairings USING btree (account, sender);

CREATE INDEX passage_index ON public.passages USING gin (text public.gin_trgm_ops);

CREATE INDEX passages_of_thread ON public.passages USING btree (thread_id);

CREATE INDEX receipts_by_age ON public.receipts USING btree (saved_at);

CREATE UNIQUE INDEX runs_by_key ON public.runs USING btree (thread_id, idempotency_key);

CREATE INDEX runs_of_thread ON public.runs USING btree (thread_id, "position");

CREATE UNIQUE INDEX runs_one_running ON public.runs USING btree (thread_id) WHERE (status = 'running'::text);

CREATE INDEX runs_queued ON public.runs USING btree (thread_id, "position") WHERE (status = 'queued'::text);

CREATE INDEX tool_calls_by_outcome ON public.tool_calls USING btree (outcome, "position");

CREATE INDEX tool_calls_by_run_id ON public.tool_calls USING btree (run_id, "position");

CREATE INDEX tool_calls_by_server ON public.tool_calls USING btree (server, "position");

CREATE INDEX tool_calls_by_thread_id ON public.tool_calls USING btree (thread_id, "position");

CREATE INDEX tool_calls_by_tool ON public.tool_calls USING btree (tool, "position");

ALTER INDEX pgboss.job_pkey ATTACH PARTITION pgboss.job_common_pkey;

ALTER INDEX pgboss.queue_stats_i1 ATTACH PARTITION pgboss.queue_stats_20261225_name_captured_on_deferred_count_queued_idx;

ALTER INDEX pgboss.queue_stats_pkey ATTACH PARTITION pgboss.queue_stats_20261225_pkey;

ALTER INDEX pgboss.queue_stats_i1 ATTACH PARTITION pgboss.queue_stats_20261226_name_captured_on_deferred_count_queued_idx;

ALTER INDEX pgboss.queue_stats_pkey ATTACH PARTITION pgboss.queue_stats_20261226_pkey;

ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY pgboss.queue
    ADD CONSTRAINT queue_dead_letter_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue(name);

ALTER TABLE ONLY pgboss.schedule
    ADD CONSTRAINT schedule_name_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE CASCADE;

ALTER TABLE ONLY pgboss.subscription
    ADD CONSTRAINT subscription_name_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE CASCADE;

ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_automation_id_fkey FOREIGN KEY (automation_id) REFERENCES public.automations(automation_id) ON DELETE CASCADE;

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(thread_id) ON DELETE CASCADE;

ALTER TABLE ONLY public.attachments
    ADD CONSTRAINT attachments_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(thread_id) ON DELETE CASCADE;

ALTER TABLE ONLY public.bindings
    ADD CONSTRAINT bindings_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(thread_id) ON DELETE CASCADE;

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(thread_id) ON DELETE CASCADE;

ALTER TABLE ONLY public.followups
    ADD CONSTRAINT followups_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(thread_id) ON DELETE CASCADE;

ALTER TABLE ONLY public.passages
    ADD CONSTRAINT passages_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(thread_id) ON DELETE CASCADE;

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_thread_id_fkey FOREIGN KEY (thread_id) REFERENCES public.threads(thread_id) ON DELETE CASCADE;
