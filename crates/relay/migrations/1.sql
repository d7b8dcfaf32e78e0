-- Runs unchanged on SQLite and PostgreSQL. Times are milliseconds since the Unix epoch.

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Set while the hash is that of a sign-in link's code.
    redeem_by BIGINT,
    revoked_at BIGINT
);

-- `preview` and `answer` hold JSON, because PostgreSQL's text cannot hold a NUL.
CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    token_id TEXT NOT NULL REFERENCES tokens (id),
    agent TEXT NOT NULL,
    digest TEXT NOT NULL,
    preview TEXT NOT NULL,
    size BIGINT NOT NULL,
    state TEXT NOT NULL,
    answer TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    closed_at BIGINT
);
CREATE INDEX requests_pending ON requests (token_id, size, expires_at) WHERE state = 'pending';
CREATE INDEX requests_closed ON requests (closed_at) WHERE closed_at IS NOT NULL;

-- Apart from `requests`, so that polling and answering never touch megabytes.
CREATE TABLE documents (
    id TEXT PRIMARY KEY REFERENCES requests (id) ON DELETE CASCADE,
    body TEXT NOT NULL
);
