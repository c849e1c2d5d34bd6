-- Gates move from the tasks' worktrees to a checkout of the piece's own.

-- A task whose gate was being stopped is stopped or skipped. One whose gate was running keeps its
-- place in the queue, and is gated again.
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

-- Format 1 kept no list of a queued task's files. The root stands for them, so its commits land.
UPDATE progress SET record = json_set(record,
    '$.queued', json(iif(record ->> '$.phase.landing.ticket' IS NULL, '[]', '[{"path": "", "object": null}]')),
    '$.failed_on_red', json('false'),
    '$.passed_second_run', json('false'),
    '$.setup_overlaps', json('[]'));

UPDATE pieces SET record = json_set(record, '$.landed_tip', (
    SELECT progress.record ->> '$.landed' FROM progress
    LEFT JOIN events ON events.piece = progress.piece AND events.task = progress.task AND kind = 'task_done'
    WHERE progress.piece = pieces.id AND progress.record ->> '$.landed' IS NOT NULL
    ORDER BY seq DESC LIMIT 1));

-- A piece that has yet to reach Review gets the check from nothing.
UPDATE pieces SET record = json_set(json_remove(record, '$.base_job', '$.base_deadline'),
    '$.gating', json_object(
        'has_checkout', json('false'),
        'tip_is_due', json('false'),
        'final_check', json(iif(
            record ->> '$.state' NOT IN ('review', 'done') AND record ->> '$.landed_tip' IS NOT NULL,
            '{"state": "due"}', 'null'))));
