CREATE TABLE records (
    key     TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL,
    value   BLOB NOT NULL
) STRICT;

-- Heads lie in key order, apart from the grids, so that a page list reads no grid.
CREATE TABLE heads (
    key     TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    marks   BLOB NOT NULL,
    split   INTEGER,
    grids   INTEGER NOT NULL,
    totals  BLOB NOT NULL
) STRICT, WITHOUT ROWID;

-- One row for each section of a document's grids. Its id is `heads.grids`, a multiple of 16, plus the section's number.
CREATE TABLE grids (
    id   INTEGER PRIMARY KEY,
    blob BLOB NOT NULL
) STRICT;
