"""Language models at the text view: evaluation through an endpoint, and training with TRL."""
