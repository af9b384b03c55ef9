"""The review page. It calls what the commands call, and stores nothing of its own."""
