-- Format 2: builds, findings followed across runs, and what outlives a pruned run.
-- Columns named `at`, or ending in _at, are milliseconds since 1970.

CREATE TABLE builds (
    -- A hash of the app's content.
    id TEXT PRIMARY KEY,
    git_commit TEXT
) STRICT, WITHOUT ROWID;

ALTER TABLE batches ADD COLUMN build TEXT REFERENCES builds;

-- A file in `writers/`, locked for as long as the process that records the run lives.
ALTER TABLE runs ADD COLUMN writer TEXT;
-- How many times its samples have been rolled into coarser windows.
ALTER TABLE runs ADD COLUMN rolled INTEGER NOT NULL DEFAULT 0;
-- The size of its folder. NULL until it has finished and been measured.
ALTER TABLE runs ADD COLUMN bytes INTEGER;

CREATE TABLE flags (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- JSON.
    flag TEXT NOT NULL
) STRICT;
CREATE INDEX flags_by_run ON flags (run);

-- The findings that a run replayed without meeting them. They count when it finishes.
CREATE TABLE clears (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    identity TEXT NOT NULL,
    PRIMARY KEY (run, identity)
) STRICT, WITHOUT ROWID;

-- A finished run in one row, which stays when the run is pruned. Pages that span runs read only this.
CREATE TABLE outcomes (
    run INTEGER PRIMARY KEY,
    state TEXT NOT NULL,
    build TEXT,
    -- When it finished.
    at INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    seconds REAL NOT NULL,
    steps INTEGER NOT NULL,
    screens INTEGER NOT NULL,
    -- How far the lowest count rose from the first quarter of the walk to the last. NULL without samples.
    nodes INTEGER,
    listeners INTEGER,
    heap INTEGER,
    most_ticks INTEGER,
    median_latency REAL,
    p95_latency REAL
) STRICT;
CREATE INDEX outcomes_by_state ON outcomes (state, at);
CREATE INDEX outcomes_by_time ON outcomes (at);

-- What a finished run's row in `outcomes` is to be.
CREATE VIEW finished_runs AS
SELECT id AS run, state, build, at, verdict, seconds, steps, screens,
    (SELECT min(nodes) FROM samples WHERE run = id AND at_ms >= last_ms * 3 / 4)
        - (SELECT min(nodes) FROM samples WHERE run = id AND at_ms <= last_ms / 4),
    (SELECT min(listeners) FROM samples WHERE run = id AND at_ms >= last_ms * 3 / 4)
        - (SELECT min(listeners) FROM samples WHERE run = id AND at_ms <= last_ms / 4),
    (SELECT min(heap) FROM samples WHERE run = id AND at_ms >= last_ms * 3 / 4)
        - (SELECT min(heap) FROM samples WHERE run = id AND at_ms <= last_ms / 4),
    most_ticks, median_latency, p95_latency
FROM (
    SELECT runs.id, state, build, verdict, runs.seconds, most_ticks, median_latency, p95_latency,
        CAST((unixepoch(started_at, 'subsec') + runs.seconds) * 1000 AS INTEGER) AS at,
        coalesce(steps, 0) AS steps,
        coalesce(screens, 0) AS screens,
        (SELECT max(at_ms) FROM samples WHERE run = runs.id) AS last_ms
    FROM runs
    JOIN batches ON batches.id = batch
    LEFT JOIN walks ON walks.run = runs.id
    LEFT JOIN transports ON transports.run = runs.id
    WHERE verdict IS NOT NULL AND started_at IS NOT NULL
);

-- Counts over the whole history. Pruning leaves them alone.
CREATE TABLE totals (
    state TEXT NOT NULL,
    verdict TEXT NOT NULL,
    runs INTEGER NOT NULL,
    steps INTEGER NOT NULL,
    PRIMARY KEY (state, verdict)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER count_outcome AFTER INSERT ON outcomes BEGIN
    INSERT INTO totals VALUES (new.state, new.verdict, 1, new.steps)
    ON CONFLICT DO UPDATE SET runs = runs + 1, steps = steps + new.steps;
END;

-- One row for each finding, however many runs met it.
CREATE TABLE tracked (
    -- JSON.
    tracked TEXT NOT NULL,
    identity TEXT AS (tracked ->> 'id') STORED UNIQUE,
    state TEXT AS (tracked ->> 'state') STORED,
    status TEXT AS (tracked ->> 'status') STORED,
    -- The latest run that met it, which holds its evidence.
    run INTEGER AS (tracked ->> 'run') STORED
) STRICT;
CREATE INDEX tracked_by_run ON tracked (run);

CREATE TABLE changes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    build TEXT,
    -- JSON: the finding just after the change.
    tracked TEXT NOT NULL,
    identity TEXT AS (tracked ->> 'id'),
    announced INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX changes_by_identity ON changes (identity);
CREATE INDEX changes_unannounced ON changes (seq) WHERE NOT announced;

INSERT INTO outcomes SELECT * FROM finished_runs;

-- The findings of format 1 are no news, so they make no changes. Beside max(), the other columns are of its row.
INSERT INTO tracked (tracked)
SELECT json_object(
    'id', identity, 'state', state, 'kind', kind, 'summary', finding ->> 'summary', 'trail', finding ->> 'trail',
    'status', iif(finding ->> 'muted' IS NULL, 'open', 'muted'), 'muted', finding ->> 'muted',
    'run', max(run), 'sightings', count(*),
    'first_seen', first_seen, 'last_seen', seen, 'changed_at', first_seen
)
FROM (
    SELECT *, min(seen) OVER (PARTITION BY identity) AS first_seen
    FROM (
        SELECT identity, state, kind, finding, run, strftime('%FT%TZ', at / 1000, 'unixepoch') AS seen
        FROM findings JOIN outcomes USING (run)
    )
)
GROUP BY identity;
