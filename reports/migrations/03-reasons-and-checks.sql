-- A stable name for the cause of a remark, for programs. `text` is for users, and its wording may change.
ALTER TABLE remarks ADD COLUMN code TEXT NOT NULL DEFAULT 'unclassified';

-- JSON: the kinds of finding that the run did not look for. Such a run is no evidence that a build lacks them.
ALTER TABLE runs ADD COLUMN unchecked_kinds TEXT NOT NULL DEFAULT '[]';
ALTER TABLE outcomes ADD COLUMN unchecked_kinds TEXT NOT NULL DEFAULT '[]';
