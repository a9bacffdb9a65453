"""Bytes to facts, a subpackage a language."""
