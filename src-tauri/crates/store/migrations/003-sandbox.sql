-- Every piece that has been started so far ran without a sandbox.
UPDATE pieces SET record = json_set(record, '$.ran_unsandboxed', json(iif(record ->> '$.start' IS NULL, 'false', 'true')));
