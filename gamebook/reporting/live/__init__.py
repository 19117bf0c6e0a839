"""`report --live`: notices when a book is saved, and serves its page to the author's own browser."""
