"""Briefings (舆情简报): what a monitor found in a period, as a document to hand on."""
