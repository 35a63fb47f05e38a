"""Queries that the analyst may have meant. `search.paging.suggesting` tries them."""
