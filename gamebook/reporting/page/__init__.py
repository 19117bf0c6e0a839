"""The report: one page that shows a dossier. `page` puts it together from templates/, script/ and style/."""
