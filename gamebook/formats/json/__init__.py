"""A book as JSON. docs/json.md has the schema."""

NAME = "gamebook"
