"""Language models at the text view: one conversation loop, and adapters for other libraries."""
