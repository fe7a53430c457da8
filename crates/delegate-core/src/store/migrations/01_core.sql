-- One row a day for each worker and model, so totals cost the same however many runs there were.
-- A `*_known` column counts the calls that reported that figure.
CREATE TABLE ledger (
    day           TEXT    NOT NULL,
    worker        TEXT    NOT NULL,
    model         TEXT    NOT NULL,
    tasks         INTEGER NOT NULL DEFAULT 0,
    calls         INTEGER NOT NULL DEFAULT 0,
    cache_hits    INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    input_known   INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    output_known  INTEGER NOT NULL DEFAULT 0,
    credits       REAL    NOT NULL DEFAULT 0,
    credits_known INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (day, worker, model)
) STRICT, WITHOUT ROWID;

-- Tasks in flight, with the calls that they have set aside and not yet sent.
CREATE TABLE reservations (
    id       INTEGER PRIMARY KEY,
    owner    TEXT    NOT NULL,
    task_key BLOB,
    calls    INTEGER NOT NULL
) STRICT;

-- A worker's draft for one prompt. Times are milliseconds since 1970.
CREATE TABLE cache (
    key     BLOB    NOT NULL UNIQUE,
    created INTEGER NOT NULL,
    draft   TEXT    NOT NULL
) STRICT;
CREATE INDEX cache_by_age ON cache (created);

-- `holds` counts what still needs a result. It expires only at zero.
CREATE TABLE results (
    id      TEXT    NOT NULL UNIQUE,
    created INTEGER NOT NULL,
    holds   INTEGER NOT NULL DEFAULT 0,
    origin  TEXT    NOT NULL,
    outcome TEXT    NOT NULL
) STRICT;
CREATE INDEX results_by_age ON results (holds, created);
