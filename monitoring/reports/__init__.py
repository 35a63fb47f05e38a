"""Special reports (舆情专报): the review of an affair, as a draft to edit and a document."""
