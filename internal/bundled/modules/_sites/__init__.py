"""What the modules for particular sites share."""
