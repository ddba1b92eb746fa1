"""The diagnosis of a log, in stages: `track`, `flights` and `contacts`, `arena`, and then `checks`."""
