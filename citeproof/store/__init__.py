"""One SQLite file per review, with its migrations and its history."""
