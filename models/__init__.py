"""The shipped models, each beside its card."""
