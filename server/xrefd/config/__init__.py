"""Profiles and the user's settings."""
