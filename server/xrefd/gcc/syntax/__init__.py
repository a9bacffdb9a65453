"""Readers of GCC's own languages: machine descriptions, option files and match.pd."""
