-- The least that a session can cost: a claim and two updates, each its own commit, with no events and no fencing.
UPDATE bare_sessions SET state = 'provisioning', token = token + 1, expires = clock_timestamp() + interval '30 s'
WHERE id = (SELECT id FROM bare_sessions WHERE state = 'queued' ORDER BY priority DESC, id LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING id \gset
UPDATE bare_sessions SET state = 'running' WHERE id = :id;
UPDATE bare_sessions SET state = 'completed', expires = NULL WHERE id = :id;
