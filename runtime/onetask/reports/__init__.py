"""What people read about a workspace: its progress, its costs and its gate files."""
