"""The control room's page, `/health` and `/metrics`."""
