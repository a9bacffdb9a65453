"""Which files there are, their text and facts, and keeping both fresh."""
