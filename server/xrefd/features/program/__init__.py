"""Questions about the whole program: calls, paths, the impact of a diff and dead code."""
