"""Runs a batch, an eval or a study on many machines that share the project's folder.

The command writes each job to a file (`board`), and queues that file's path in Temporal (`temporal`). A `worker` takes
the path, and does the job under a lease (`leases`), so that another can take over if it falls silent.
"""
