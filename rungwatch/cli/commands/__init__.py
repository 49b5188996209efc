"""One module a command. Each has `register(app)` and imports heavy code only when it runs."""
