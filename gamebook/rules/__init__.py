"""The rules of play, each written once: a book is lowered to primitive steps, and every engine runs those."""
