"""One module for each question: a plain function from a Book to a result."""
