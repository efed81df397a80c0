"""Questions for the model, and the asking of them."""
