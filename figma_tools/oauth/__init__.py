"""OAuth for MCP clients that can't be given a key. django-oauth-toolkit keeps the clients, codes and tokens."""
