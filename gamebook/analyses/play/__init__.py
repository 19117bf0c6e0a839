"""One play of a book, with real dice and a person deciding. `session.Session` is the way in."""
