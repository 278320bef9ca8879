"""The phone set, its notations, and how alike two phones sound."""
