"""Our answers against the story formats themselves, in Chromium. Not part of the test suite."""
