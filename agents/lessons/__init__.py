"""Lessons: TOML files of pages. Those in `course` come with qtui."""
