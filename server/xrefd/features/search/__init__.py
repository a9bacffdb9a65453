"""Search by name, with OpenGrok's queries."""

from xrefd.features.search.hits import Hit, Matches
from xrefd.features.search.matching import search

__all__ = ["Hit", "Matches", "search"]
