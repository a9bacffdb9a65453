"""Profiles and the user's settings."""

NO_LIBRARIES = "none"  # among the folders that the user names: look for no others
