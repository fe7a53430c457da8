-- What the author of a task called its request to add it, so that a repeat adds no second task.
ALTER TABLE board_tasks ADD COLUMN added_as TEXT;
CREATE UNIQUE INDEX board_tasks_by_key ON board_tasks (board, added_as) WHERE added_as IS NOT NULL;
