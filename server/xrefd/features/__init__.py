"""Questions that users ask: plain data in and out."""
