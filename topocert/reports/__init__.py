"""Results as text, tables, pages and saved tests."""
