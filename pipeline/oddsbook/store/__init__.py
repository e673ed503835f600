"""The published folder: writing it safely, checking it and reading it."""
