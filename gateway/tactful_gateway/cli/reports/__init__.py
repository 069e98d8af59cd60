"""Shows an evaluation's findings in a terminal, as JSON and as one HTML file."""
