"""HTTP and WebSocket servers for the typed episodes, with their clients and pages."""
