"""xrefd beside gtags, ctags, cscope and ripgrep. `docs/performance.md` gives the method."""
