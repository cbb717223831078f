"""What each figure shows, and its drawing by Matplotlib."""
