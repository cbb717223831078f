"""One document model, its figures and thin writers."""
