-- Format 1. A released migration never changes: add another.
-- Paths are relative to the data folder. Times that end in _ms count from the start of the walk.

-- "soak" in ASCII, to tell a history from any other database.
PRAGMA application_id = 0x736f616b;

-- AUTOINCREMENT, because files are named after these ids and may outlive their rows.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT
) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    -- NULL until the run starts or is skipped.
    state TEXT,
    -- Why the config leaves the state out. A skipped run has nothing else.
    skipped TEXT,
    url TEXT,
    -- The 64 bits of an unsigned number.
    seed INTEGER,
    started_at TEXT,
    trail TEXT,
    command TEXT,
    config_flag TEXT,
    node_growth INTEGER,
    node_within_ms INTEGER,
    listener_growth INTEGER,
    listener_within_ms INTEGER,
    -- NULL until the run finishes.
    verdict TEXT,
    seconds REAL
) STRICT;
CREATE INDEX runs_by_batch ON runs (batch);
CREATE INDEX runs_by_state ON runs (state);

CREATE TABLE walks (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    browser TEXT NOT NULL,
    steps INTEGER NOT NULL,
    seconds REAL NOT NULL,
    sampling_seconds REAL NOT NULL,
    screens INTEGER NOT NULL,
    -- JSON.
    coverage TEXT NOT NULL
) STRICT;

CREATE TABLE transports (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    most_ticks INTEGER NOT NULL,
    starts INTEGER NOT NULL,
    -- NULL if it never started.
    median_latency REAL,
    p95_latency REAL,
    worst_latency REAL
) STRICT;

-- The large tables are stored in the order in which they are read, and so need no index.
CREATE TABLE samples (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    at_ms INTEGER NOT NULL,
    step INTEGER NOT NULL,
    nodes INTEGER NOT NULL,
    shown INTEGER NOT NULL,
    hidden INTEGER NOT NULL,
    listeners INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    heap INTEGER NOT NULL,
    buffers INTEGER NOT NULL,
    intervals INTEGER NOT NULL,
    frame_loops INTEGER NOT NULL,
    observers INTEGER NOT NULL,
    workers INTEGER NOT NULL,
    sockets INTEGER NOT NULL,
    audio_contexts INTEGER NOT NULL,
    PRIMARY KEY (run, at_ms, step)
) STRICT, WITHOUT ROWID;

CREATE TABLE windows (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    from_ms INTEGER NOT NULL,
    to_ms INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    nodes_low INTEGER NOT NULL, nodes_high INTEGER NOT NULL,
    shown_low INTEGER NOT NULL, shown_high INTEGER NOT NULL,
    hidden_low INTEGER NOT NULL, hidden_high INTEGER NOT NULL,
    listeners_low INTEGER NOT NULL, listeners_high INTEGER NOT NULL,
    documents_low INTEGER NOT NULL, documents_high INTEGER NOT NULL,
    heap_low INTEGER NOT NULL, heap_high INTEGER NOT NULL,
    buffers_low INTEGER NOT NULL, buffers_high INTEGER NOT NULL,
    intervals_low INTEGER NOT NULL, intervals_high INTEGER NOT NULL,
    frame_loops_low INTEGER NOT NULL, frame_loops_high INTEGER NOT NULL,
    observers_low INTEGER NOT NULL, observers_high INTEGER NOT NULL,
    workers_low INTEGER NOT NULL, workers_high INTEGER NOT NULL,
    sockets_low INTEGER NOT NULL, sockets_high INTEGER NOT NULL,
    audio_contexts_low INTEGER NOT NULL, audio_contexts_high INTEGER NOT NULL,
    PRIMARY KEY (run, from_ms, to_ms)
) STRICT, WITHOUT ROWID;

-- A charted value. Its name is kept once, since it may have a point at every step.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name TEXT NOT NULL,
    UNIQUE (run, name)
) STRICT;

CREATE TABLE points (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    at_ms INTEGER NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (series, at_ms, value)
) STRICT, WITHOUT ROWID;

CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- JSON.
    finding TEXT NOT NULL,
    identity TEXT AS (finding ->> 'id'),
    kind TEXT AS (finding ->> 'kind')
) STRICT;
CREATE INDEX findings_by_run ON findings (run);
CREATE INDEX findings_by_identity ON findings (identity);

CREATE TABLE pictures (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- JSON.
    picture TEXT NOT NULL,
    name TEXT AS (picture ->> 'name'),
    status TEXT AS (picture ->> 'status')
) STRICT;
CREATE INDEX pictures_by_run ON pictures (run);

CREATE TABLE remarks (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- 'note', or 'inconclusive' for a reason why the run cannot pass.
    kind TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX remarks_by_run ON remarks (run);
