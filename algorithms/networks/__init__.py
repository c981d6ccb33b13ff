"""The networks that the papers compare theirs with, and measures of any network."""
