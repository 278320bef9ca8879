"""The pieces of the HTML report: what Python works out for it, and its markup, styles and scripts."""
