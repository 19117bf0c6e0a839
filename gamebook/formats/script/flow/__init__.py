"""Stories that flow, as ink's do: play runs on from label to label, and to take one offer clears them all."""
