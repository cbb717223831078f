"""The parts of a report, written from what was really run."""
