"""How good and how fast recommendation is: the tables of docs/recommendation.md."""
