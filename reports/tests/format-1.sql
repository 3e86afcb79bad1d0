-- A history of format 1, dumped by sqlite3. Every later version must read it, so it never changes.
PRAGMA application_id = 0x736f616b;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT
) STRICT;
INSERT INTO batches VALUES(1);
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
INSERT INTO runs VALUES(1,1,'mixer',NULL,'http://localhost:4173/editor?score=mixer',7,'2030-01-15T09:30:00Z','runs/1/trail.jsonl','soakd run --config app/soakd.toml --state mixer --seed 7',' --config app/soakd.toml',2000,30000,500,5000,'fail',64.499999999999999998);
INSERT INTO runs VALUES(2,1,'keyboard-editing',NULL,'http://localhost:4173/editor?score=keyboard-editing',7,'2030-01-15T09:30:00Z','runs/1/trail.jsonl','soakd run --config app/soakd.toml --state keyboard-editing --seed 7',' --config app/soakd.toml',2000,30000,500,5000,'fail',64.499999999999999998);
INSERT INTO runs VALUES(3,1,'dense-score',NULL,'http://localhost:4173/editor?score=dense-score',7,'2030-01-15T09:30:00Z','runs/1/trail.jsonl','soakd run --config app/soakd.toml --state dense-score --seed 7',' --config app/soakd.toml',2000,30000,500,5000,'fail',64.499999999999999998);
INSERT INTO runs VALUES(4,1,'playback',NULL,'http://localhost:4173/editor?score=playback',7,'2030-01-15T09:30:00Z','runs/1/trail.jsonl','soakd run --config app/soakd.toml --state playback --seed 7',' --config app/soakd.toml',2000,30000,500,5000,'pass',64.499999999999999998);
INSERT INTO runs VALUES(5,1,'phone',NULL,'http://localhost:4173/editor?score=phone',7,'2030-01-15T09:30:00Z','runs/1/trail.jsonl','soakd run --config app/soakd.toml --state phone --seed 7',' --config app/soakd.toml',2000,30000,500,5000,'pass',64.499999999999999998);
INSERT INTO runs VALUES(6,1,'sharing',NULL,'http://localhost:4173/editor?score=sharing',7,'2030-01-15T09:30:00Z','runs/1/trail.jsonl','soakd run --config app/soakd.toml --state sharing --seed 7',' --config app/soakd.toml',2000,30000,500,5000,'inconclusive',0.5);
INSERT INTO runs VALUES(7,1,'recording','Needs a MIDI device',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO runs VALUES(8,1,'killed',NULL,'http://localhost:4173/editor?score=killed',7,'2030-01-15T09:30:00Z','runs/1/trail.jsonl','soakd run --config app/soakd.toml --state killed --seed 7',' --config app/soakd.toml',2000,30000,500,5000,NULL,NULL);
INSERT INTO runs VALUES(9,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO walks VALUES(1,'HeadlessChrome/156.0.8078.159',8812,60.0,4.25,214,'{"reached":["button Details","button Play","button Stop","grid Notes","slider Tempo","tab Mixer"],"never_reached":["button Export MIDI","link Help"],"withheld":["button Clear score","button Delete track"]}');
INSERT INTO walks VALUES(2,'HeadlessChrome/156.0.8078.159',8812,60.0,4.25,214,'{"reached":["button Details","button Play","button Stop","grid Notes","slider Tempo","tab Mixer"],"never_reached":["button Export MIDI","link Help"],"withheld":["button Clear score","button Delete track"]}');
INSERT INTO walks VALUES(3,'HeadlessChrome/156.0.8078.159',8812,60.0,4.25,214,'{"reached":["button Details","button Play","button Stop","grid Notes","slider Tempo","tab Mixer"],"never_reached":["button Export MIDI","link Help"],"withheld":["button Clear score","button Delete track"]}');
INSERT INTO walks VALUES(4,'HeadlessChrome/156.0.8078.159',8812,60.0,4.25,214,'{"reached":["button Details","button Play","button Stop","grid Notes","slider Tempo","tab Mixer"],"never_reached":["button Export MIDI","link Help"],"withheld":["button Clear score","button Delete track"]}');
INSERT INTO walks VALUES(5,'HeadlessChrome/156.0.8078.159',8812,60.0,4.25,214,'{"reached":["button Details","button Play","button Stop","grid Notes","slider Tempo","tab Mixer"],"never_reached":["button Export MIDI","link Help"],"withheld":["button Clear score","button Delete track"]}');
CREATE TABLE transports (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    most_ticks INTEGER NOT NULL,
    starts INTEGER NOT NULL,
    -- NULL if it never started.
    median_latency REAL,
    p95_latency REAL,
    worst_latency REAL
) STRICT;
INSERT INTO transports VALUES(4,1,20,42.5,71.0,88.0);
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
INSERT INTO samples VALUES(1,0,0,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(1,500,73,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(1,1000,146,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(2,0,0,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(2,500,73,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(2,1000,146,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(3,0,0,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(3,500,73,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(3,1000,146,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(4,0,0,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(4,500,73,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(4,1000,146,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(5,0,0,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(5,500,73,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
INSERT INTO samples VALUES(5,1000,146,840,610,0,64,1,2400000,48000,0,0,0,0,0,0);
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
INSERT INTO windows VALUES(8,0,5000,75,0,100,1,101,2,102,3,103,4,104,5,105,6,106,7,107,8,108,9,109,10,110,11,111,12,112);
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name TEXT NOT NULL,
    UNIQUE (run, name)
) STRICT;
INSERT INTO series VALUES(1,4,'transport ticks');
INSERT INTO series VALUES(2,4,'transport latency (ms)');
CREATE TABLE points (
    series INTEGER NOT NULL REFERENCES series ON DELETE CASCADE,
    at_ms INTEGER NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (series, at_ms, value)
) STRICT, WITHOUT ROWID;
INSERT INTO points VALUES(1,0,1.0);
INSERT INTO points VALUES(1,1000,0.0);
INSERT INTO points VALUES(2,50,30.0);
CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- JSON.
    finding TEXT NOT NULL,
    identity TEXT AS (finding ->> 'id'),
    kind TEXT AS (finding ->> 'kind')
) STRICT;
INSERT INTO findings VALUES(1,1,'{"id":"leak-3fa9c01b7e","kind":"leak","summary":"Click Details, click Close: leaks 28 nodes, 2 listeners and 3.5 kB a repeat, steady over 600 repeats. Held by the `resize` listener on window, added at panel.js:12.","evidence":{"type":"leak","growth":[["nodes",28.0],["listeners",2.0],["heap",3500.0]],"readings":[{"repeats":0,"counts":{"nodes":840,"shown":610,"hidden":0,"listeners":64,"documents":1,"heap":2400000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":50,"counts":{"nodes":2240,"shown":610,"hidden":0,"listeners":164,"documents":1,"heap":2575000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":100,"counts":{"nodes":3640,"shown":610,"hidden":0,"listeners":264,"documents":1,"heap":2750000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":150,"counts":{"nodes":5040,"shown":610,"hidden":0,"listeners":364,"documents":1,"heap":2925000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":200,"counts":{"nodes":6440,"shown":610,"hidden":0,"listeners":464,"documents":1,"heap":3100000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":250,"counts":{"nodes":7840,"shown":610,"hidden":0,"listeners":564,"documents":1,"heap":3275000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":300,"counts":{"nodes":9240,"shown":610,"hidden":0,"listeners":664,"documents":1,"heap":3450000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":350,"counts":{"nodes":10640,"shown":610,"hidden":0,"listeners":764,"documents":1,"heap":3625000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":400,"counts":{"nodes":12040,"shown":610,"hidden":0,"listeners":864,"documents":1,"heap":3800000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":450,"counts":{"nodes":13440,"shown":610,"hidden":0,"listeners":964,"documents":1,"heap":3975000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":500,"counts":{"nodes":14840,"shown":610,"hidden":0,"listeners":1064,"documents":1,"heap":4150000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":550,"counts":{"nodes":16240,"shown":610,"hidden":0,"listeners":1164,"documents":1,"heap":4325000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}},{"repeats":600,"counts":{"nodes":17640,"shown":610,"hidden":0,"listeners":1264,"documents":1,"heap":4500000,"buffers":48000,"intervals":0,"frame_loops":0,"observers":0,"workers":0,"sockets":0,"audio_contexts":0}}],"cause":{"holder":"the `resize` listener on window, added at panel.js:12","stack":["openPanel (panel.js:12)","onDetails (toolbar.js:48)"],"retainers":["window","resize listener","closure layout","detached <div class=\"panel\">"]}},"trail":"runs/1/leak.jsonl","steps":["Click Mixer","Click Details","Click Close"],"loop_from":1,"reproduced":{"times":3,"of":3},"trace":[{"action":"Open","values":[["notes","6"],["tool","\"select\""]],"console":[],"screenshot":"before.png"},{"action":"Click Mixer","values":[["notes","6"],["tool","\"select\""]],"console":[],"screenshot":"before.png"},{"action":"Click Details","values":[["notes","6"],["tool","\"select\""]],"console":["panel: mounted"],"screenshot":"before.png"},{"action":"Click Close","values":[["notes","6"],["tool","\"select\""]],"console":[],"screenshot":"before.png"}],"muted":null}');
INSERT INTO findings VALUES(2,2,'{"id":"rule-3fa9c01b7e","kind":"rule","summary":"The rule `notes are conserved` broke after ArrowUp.","evidence":{"type":"rule","condition":"now.notes === before.notes","values":[["before.notes","6"],["now.notes","5"]]},"trail":"runs/1/rule.jsonl","steps":["Press ArrowUp"],"loop_from":null,"reproduced":{"times":3,"of":3},"trace":[{"action":"Open","values":[["notes","6"],["tool","\"select\""]],"console":[],"screenshot":"before.png"},{"action":"Press ArrowUp","values":[["notes","5"],["tool","\"select\""]],"console":[],"screenshot":"before.png"}],"muted":null}');
INSERT INTO findings VALUES(3,2,'{"id":"error-3fa9c01b7e","kind":"error","summary":"TypeError: Cannot read properties of null (reading ''pitch'')","evidence":{"type":"error","stack":["moveNote (grid.js:88)","onKey (grid.js:31)"],"seen":14},"trail":"runs/1/error.jsonl","steps":["Click Mixer","Click Details","Click Close"],"loop_from":null,"reproduced":{"times":3,"of":3},"trace":[],"muted":null}');
INSERT INTO findings VALUES(4,2,'{"id":"hang-3fa9c01b7e","kind":"hang","summary":"The page did not answer for 10 s.","evidence":{"type":"none"},"trail":"runs/1/hang.jsonl","steps":["Click Mixer","Click Details","Click Close"],"loop_from":null,"reproduced":{"times":3,"of":3},"trace":[],"muted":null}');
INSERT INTO findings VALUES(5,3,'{"id":"visual-3fa9c01b7e","kind":"visual","summary":"The opening screen differs from its baseline in 1 region.","evidence":{"type":"visual","picture":"dense-score/start@1024x768"},"trail":"runs/1/visual.jsonl","steps":[],"loop_from":null,"reproduced":{"times":0,"of":0},"trace":[],"muted":null}');
INSERT INTO findings VALUES(6,5,'{"id":"error-3fa9c01b7e","kind":"error","summary":"TypeError: Cannot read properties of null (reading ''pitch'')","evidence":{"type":"error","stack":["moveNote (grid.js:88)","onKey (grid.js:31)"],"seen":14},"trail":"runs/1/error.jsonl","steps":["Click Mixer","Click Details","Click Close"],"loop_from":null,"reproduced":{"times":3,"of":3},"trace":[],"muted":"Fixed in the next release of the grid"}');
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- JSON.
    picture TEXT NOT NULL,
    name TEXT AS (picture ->> 'name'),
    status TEXT AS (picture ->> 'status')
) STRICT;
INSERT INTO pictures VALUES(1,3,'{"name":"dense-score/start@1024x768","viewport":"1024x768","status":"differs","after":"after.png","before":"before.png","difference":"difference.png","changes":["48×12 at 120, 96 changed colour"]}');
INSERT INTO pictures VALUES(2,4,'{"name":"playback/start@1024x768","viewport":"1024x768","status":"new","after":"after.png","before":null,"difference":null,"changes":[]}');
CREATE TABLE remarks (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    -- 'note', or 'inconclusive' for a reason why the run cannot pass.
    kind TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
INSERT INTO remarks VALUES(1,4,'note','The `waveforms` cache grows to 200 entries and levels off.');
INSERT INTO remarks VALUES(2,6,'inconclusive','Nothing answers at `http://localhost:4173`.');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('batches',1);
INSERT INTO sqlite_sequence VALUES('runs',9);
CREATE INDEX runs_by_batch ON runs (batch);
CREATE INDEX runs_by_state ON runs (state);
CREATE INDEX findings_by_run ON findings (run);
CREATE INDEX findings_by_identity ON findings (identity);
CREATE INDEX pictures_by_run ON pictures (run);
CREATE INDEX remarks_by_run ON remarks (run);
COMMIT;
