"""From a config to tasks, through an executor, into a run folder."""
