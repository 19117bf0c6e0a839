"""The report: one page that shows a report. `page` puts it together from templates/, script/ and style/."""
