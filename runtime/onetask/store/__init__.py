"""What is stored about a workspace: its record, comments, verdicts and earlier versions."""
