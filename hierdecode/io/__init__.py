"""Errors, files and stored models."""
