"""Classical machine learning that shows its working."""
