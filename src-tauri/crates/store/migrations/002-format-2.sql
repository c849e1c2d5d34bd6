-- Format 1 to format 2. The core's types make no allowance for older data, so all of it is met here.

--------------------------------------------------------------------------------------------- tasks

-- Gates move from the tasks' worktrees to a checkout of the piece's own. A task whose gate was being
-- stopped is stopped or skipped. One whose gate was running keeps its place in the queue.
UPDATE progress SET record = json_set(record, '$.phase', json(
    CASE record ->> '$.job.stop'
        WHEN 'skipped' THEN '{"skipped": {"with_need": false}}'
        ELSE '{"stopped": {"unstarted": null}}'
    END))
WHERE record -> '$.job.work.gate' IS NOT NULL AND record ->> '$.job.stop' IS NOT NULL;

UPDATE progress SET record = json_set(record, '$.job', NULL)
WHERE record -> '$.job.work.gate' IS NOT NULL;

UPDATE progress SET record = json_set(record, '$.job.work', json('{"tidy": null}'))
WHERE record ->> '$.job.work' = 'tidy';

UPDATE progress SET record = json_remove(
    json_set(record, '$.job.stats', json_insert(record -> '$.job.signs', '$.spent_tokens', 0)),
    '$.job.signs')
WHERE record ->> '$.job' IS NOT NULL;

-- Format 1 kept no list of a queued task's files. The root stands for them, so its commits land.
UPDATE progress SET record = json_set(record, '$.phase.landing.place', json_object(
    'ticket', record ->> '$.phase.landing.ticket',
    'change', json('[{"path": "", "object": null}]')))
WHERE record ->> '$.phase.landing.ticket' IS NOT NULL;

-- Flags move into the states that they belong to.
UPDATE progress SET record = json_set(record,
    '$.phase.failed.fate', replace(record ->> '$.phase.failed.fate', 'caught', 'on_hold'),
    '$.phase.failed.on_red_tip', json('false'),
    '$.phase.failed.diagnosis', record -> '$.diagnosis')
WHERE record -> '$.phase.failed' IS NOT NULL;

UPDATE progress SET record = json_set(record,
    '$.phase.blocked.acknowledged', record -> '$.acknowledged',
    '$.phase.blocked.diagnosis', record -> '$.diagnosis')
WHERE record -> '$.phase.blocked' IS NOT NULL;

UPDATE progress SET record = json_insert(record,
    '$.origin', json('{"role": {"doer": "build"}, "generated": false}'),
    '$.proposal', json('[]'),
    '$.children', json('{}'),
    '$.reviews', json('[]'),
    '$.evidence', json('[]'),
    '$.moves', 0);

UPDATE progress SET record = json_set(record, '$.origin.role', 'verdict')
WHERE record ->> '$.origin.role' = 'judge';

-- A follow-up named its comment only in its brief: "… of the piece on line N of `PATH`:\n\nTEXT".
WITH briefs AS (
    SELECT piece, id, substr(spec ->> '$.brief', length('Deal with this comment from the review of the piece') + 1) AS rest
    FROM tasks WHERE spec ->> '$.brief' GLOB 'Deal with this comment from the review of the piece*'
), comments AS (
    SELECT piece, id,
        substr(rest, 1, instr(rest, ':' || char(10, 10)) - 1) AS place,
        substr(rest, instr(rest, ':' || char(10, 10)) + 3) AS text
    FROM briefs
)
UPDATE progress SET record = json_set(record, '$.origin.comment', json_object(
    'text', text,
    'path', iif(place = '', NULL, substr(place, instr(place, '`') + 1, length(place) - instr(place, '`') - 1)),
    'line', iif(place GLOB ' on line *', CAST(substr(place, length(' on line ') + 1) AS INTEGER), NULL)))
FROM comments WHERE comments.piece = progress.piece AND comments.id = progress.task;

UPDATE attempts SET record = json_insert(record,
    '$.tokens', 0,
    '$.denials', json('[]'),
    '$.launches_without_writes', 0,
    '$.handed_back', json('false'));

-- An attempt named the commit that it landed only in a note.
UPDATE attempts SET record = json_set(attempts.record, '$.landed', progress.record ->> '$.landed')
FROM progress WHERE progress.piece = attempts.piece AND progress.task = attempts.task
    AND instr(attempts.record -> '$.steps', substr(progress.record ->> '$.landed', 1, 8)) > 0;

UPDATE pieces SET record = json_set(record, '$.landed_tip', (
    SELECT progress.record ->> '$.landed' FROM progress
    LEFT JOIN events ON events.piece = progress.piece AND events.task = progress.task AND kind = 'task_done'
    WHERE progress.piece = pieces.id AND progress.record ->> '$.landed' IS NOT NULL
    ORDER BY seq DESC LIMIT 1));

UPDATE progress SET record = json_remove(
    json_set(record,
        '$.status', record -> '$.phase',
        '$.last_error', record -> '$.mishap',
        '$.cautions', json('{"passed_second_run": false, "setup_overlaps": []}'),
        '$.unlanded', json(iif(record ->> '$.has_work', json_object('snapshot', record ->> '$.saved'), 'null')),
        '$.landed', json(iif(record ->> '$.landed' IS NULL, 'null', json_object(
            'commit', record ->> '$.landed',
            'by_hand', json(iif(record ->> '$.phase.done.by_hand', 'true', 'false'))))),
        '$.review', json(CASE
            WHEN record ->> '$.under_review' IS NOT NULL THEN json_object('under_review', record -> '$.under_review')
            WHEN record ->> '$.approval' IS NOT NULL THEN json_object('approved', record -> '$.approval')
            ELSE '"unreviewed"'
        END)),
    '$.phase', '$.mishap', '$.has_work', '$.saved', '$.under_review', '$.approval', '$.acknowledged', '$.diagnosis');

-------------------------------------------------------------------------------------------- pieces

UPDATE pieces SET record = json_insert(record,
    '$.stopped', json('false'),
    '$.goes_on', json('false'),
    '$.course.planned', json('false'),
    '$.course.sprints', json('[]'),
    '$.course.plans', json('[]'),
    '$.course.backlog', json('[]'),
    '$.course.checkpoints', json('[]'),
    '$.course.tripped', json('[]'),
    '$.course.cut_short', json('false'),
    '$.course.verdict_due', json('false'));

-- A started piece with no sprints has only ever built.
UPDATE pieces SET record = json_set(record, '$.course.sprints',
    json_array(json_object('phase', 'build', 'started_at', record -> '$.start.at')))
WHERE record ->> '$.start' IS NOT NULL AND json_array_length(record, '$.course.sprints') = 0;

UPDATE pieces SET record = json_set(record, '$.course.sprints', json((
    SELECT json_group_array(json_object(
        'phase', value -> '$.phase',
        'started_at', value -> '$.started_at',
        'end', json(iif(value ->> '$.ended_at' IS NULL, 'null', json_object(
            'at', value -> '$.ended_at',
            'aborted', json(iif(value ->> '$.aborted', 'true', 'false')))))) ORDER BY key)
    FROM json_each(record, '$.course.sprints'))));

-- A piece that is done and does not say how was found merged.
UPDATE pieces SET record = json_set(record, '$.course.conclusion',
    json_object('how', 'merged', 'into', record ->> '$.start.base_name'))
WHERE record ->> '$.state' = 'done' AND record ->> '$.course.conclusion' IS NULL;

UPDATE pieces SET record = json_set(record, '$.course.conclusion',
    json_object('how', record -> '$.course.conclusion', 'skipped_gate', json('false')))
WHERE record ->> '$.course.conclusion' IS NOT NULL;

-- The parts of a piece that are large and rarely change each get a row of their own.
CREATE TABLE piece_parts (
    piece INTEGER NOT NULL REFERENCES pieces ON DELETE CASCADE,
    part TEXT NOT NULL CHECK (part IN ('definition', 'settings', 'planning')),
    record TEXT NOT NULL,
    PRIMARY KEY (piece, part)
) STRICT;

INSERT INTO piece_parts
SELECT id, 'definition', json_object(
    'goal', record -> '$.goal', 'spec_file', record -> '$.spec_file', 'base', record -> '$.base') FROM pieces
UNION ALL SELECT id, 'settings', json_object(
    'overrides', record -> '$.overrides', 'filed_overrides', record -> '$.filed_overrides', 'frozen', record -> '$.frozen') FROM pieces
UNION ALL SELECT id, 'planning', json_object(
    'plans', record -> '$.course.plans', 'backlog', record -> '$.course.backlog') FROM pieces;

-- Every piece that has been started ran without a sandbox. One that has yet to reach Review gets
-- the check from nothing.
UPDATE pieces SET record = json_remove(
    json_set(record,
        '$.lifecycle', json_remove(record -> '$.course', '$.plans', '$.backlog'),
        '$.ran_unsandboxed', json(iif(record ->> '$.start' IS NULL, 'false', 'true')),
        '$.gating', json_object(
            'has_checkout', json('false'),
            'tip_is_due', json('false'),
            'final_check', json(iif(
                record ->> '$.state' NOT IN ('review', 'done') AND record ->> '$.landed_tip' IS NOT NULL,
                '{"state": "due"}', 'null')))),
    '$.course', '$.goal', '$.spec_file', '$.base', '$.overrides', '$.filed_overrides', '$.frozen',
    '$.base_job', '$.base_deadline');

-- Format 1 kept holds by agent. Each goes to every account that a piece has for that agent.
WITH agents (agent) AS (VALUES ('claude'), ('codex'), ('scripted')), accounts AS (
    SELECT DISTINCT agent, coalesce(record ->> ('$.accounts.' || agent || '.fingerprint'), '') AS account
    FROM agents, pieces
)
UPDATE app SET providers = json_object(
    'holds', json((
        SELECT json_group_object(key || '/' || account, json(value))
        FROM json_each(providers, '$.holds') JOIN accounts ON agent = key)),
    'states', json((
        SELECT json_group_object(key || '/' || account, json(value))
        FROM json_each(providers, '$.climates') JOIN accounts ON agent = key)));

-------------------------------------------------------------------------------------------- events

-- An event named its cause and its remedy only in its text: "CAUSE: reason\nREMEDY, 1 of 2. …".
ALTER TABLE events ADD COLUMN setback TEXT;

WITH remedies (name, words) AS (VALUES
    ('go_on', 'Go on where it was'),
    ('repair', 'Repair round'),
    ('slow_down', 'Slow down, then resume'),
    ('await_reset', 'Wait for the reset, then resume'),
    ('backoff', 'Resume after a backoff'),
    ('resume', 'Resume'),
    ('wrap_up', 'Wrap up and hand off'),
    ('hand_off', 'Hand off to a new conversation'),
    ('last_allowance', 'Resume with a quarter of the cap'),
    ('ask_again', 'Resume and say so'))
UPDATE events SET setback = json_object(
    'cause', substr(text, 1, min(instr(text || ':', ':'), instr(text || char(10), char(10)), 201) - 1),
    'remedy', iif(kind = 'task_recovering', coalesce((
        SELECT name FROM remedies WHERE text GLOB '*' || char(10) || words || '[.,] *No retry is spent.'
    ), 'go_on'), NULL))
WHERE kind IN ('task_failed', 'task_recovering', 'task_waiting');
