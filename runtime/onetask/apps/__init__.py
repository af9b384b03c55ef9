"""What a workflow needs when its work is an app: git, the boot check, and judges who use the app."""
