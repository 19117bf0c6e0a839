"""The report: `data` gathers it, `page` writes it, and `live` serves it."""
