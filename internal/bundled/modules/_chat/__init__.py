"""The engine behind web_ai. It knows no site: each one is a table in data/."""
