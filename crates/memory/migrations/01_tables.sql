-- A store from release 0.1.0 has these tables already.

-- A scope's entries of one kind. Each shelf has its own index, so a search reads only the kinds it wants.
CREATE TABLE IF NOT EXISTS memory_shelves (
    shelf   INTEGER PRIMARY KEY,
    scope   TEXT    NOT NULL,
    kind    TEXT    NOT NULL,
    entries INTEGER NOT NULL DEFAULT 0,
    length  INTEGER NOT NULL DEFAULT 0,
    UNIQUE (scope, kind)
) STRICT;

-- A note, a handoff, a kept prompt, or a delegated result, whose text stays in `results`.
-- `terms` is a JSON object of counts, and `length` their sum.
CREATE TABLE IF NOT EXISTS memory_entries (
    entry      INTEGER PRIMARY KEY,
    id         TEXT    NOT NULL UNIQUE,
    shelf      INTEGER NOT NULL REFERENCES memory_shelves,
    digest     BLOB    NOT NULL,
    created    INTEGER NOT NULL,
    is_waiting INTEGER NOT NULL,
    length     INTEGER NOT NULL,
    text       TEXT    NOT NULL,
    terms      TEXT    NOT NULL,
    UNIQUE (shelf, digest)
) STRICT;
CREATE INDEX IF NOT EXISTS memory_entries_by_age ON memory_entries (shelf, created);

-- The index, which the triggers keep: how many entries hold each term, and which.
CREATE TABLE IF NOT EXISTS memory_terms (
    shelf   INTEGER NOT NULL,
    term    TEXT    NOT NULL,
    entries INTEGER NOT NULL,
    PRIMARY KEY (shelf, term)
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS memory_postings (
    shelf  INTEGER NOT NULL,
    term   TEXT    NOT NULL,
    entry  INTEGER NOT NULL,
    times  INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (shelf, term, entry)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER IF NOT EXISTS memory_entry_added AFTER INSERT ON memory_entries BEGIN
    UPDATE memory_shelves SET entries = entries + 1, length = length + new.length WHERE shelf = new.shelf;
    INSERT INTO memory_postings SELECT new.shelf, key, new.entry, value, new.length FROM json_each(new.terms);
    INSERT INTO memory_terms SELECT new.shelf, key, 1 FROM json_each(new.terms) WHERE true
        ON CONFLICT DO UPDATE SET entries = entries + 1;
END;

CREATE TRIGGER IF NOT EXISTS memory_entry_deleted AFTER DELETE ON memory_entries BEGIN
    UPDATE memory_shelves SET entries = entries - 1, length = length - old.length WHERE shelf = old.shelf;
    DELETE FROM memory_postings
        WHERE shelf = old.shelf AND term IN (SELECT key FROM json_each(old.terms)) AND entry = old.entry;
    UPDATE memory_terms SET entries = entries - 1
        WHERE shelf = old.shelf AND term IN (SELECT key FROM json_each(old.terms));
    DELETE FROM memory_terms
        WHERE shelf = old.shelf AND term IN (SELECT key FROM json_each(old.terms)) AND entries = 0;
END;

-- Results that quote files. `entry` is null until a search has indexed the result.
-- Results with the same question and quotes share the newest one's entry.
CREATE TABLE IF NOT EXISTS memory_results (
    result      TEXT PRIMARY KEY REFERENCES results (id) ON DELETE CASCADE,
    named_scope TEXT,
    entry       INTEGER REFERENCES memory_entries ON DELETE SET NULL
) STRICT, WITHOUT ROWID;

CREATE TRIGGER IF NOT EXISTS memory_result_deleted AFTER DELETE ON memory_results BEGIN
    DELETE FROM memory_entries WHERE id = old.result;
END;

-- The conversations that the prompt hook has met, and digests of what it has shown to each.
CREATE TABLE IF NOT EXISTS memory_conversations (
    conversation BLOB    PRIMARY KEY,
    active       INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS memory_conversations_by_age ON memory_conversations (active);

CREATE TABLE IF NOT EXISTS memory_shown (
    conversation BLOB    NOT NULL REFERENCES memory_conversations ON DELETE CASCADE,
    digest       BLOB    NOT NULL,
    entry        INTEGER NOT NULL REFERENCES memory_entries ON DELETE CASCADE,
    PRIMARY KEY (conversation, digest)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS memory_shown_by_entry ON memory_shown (entry);
