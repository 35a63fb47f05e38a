"""Reading articles: queries, pages of results, stories, statistics and exports."""
