"""The reference table: whole files, bound ahead of any question, and stored."""
