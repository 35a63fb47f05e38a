"""What a search asks for, from the analyst's text to the engine's clauses."""
