"""Results as text, subtitles, TextGrids, diagrams and pages."""
