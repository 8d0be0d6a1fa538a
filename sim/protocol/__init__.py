"""The rules that the model and the real processes share. Nothing here does I/O or has a clock of its own.

Start with `shutdown`, the table of the app's steps. `driver` runs that table, and `service` turns its commands into
calls on the app's parts. The other modules are small rules: `kubelet` for the times of the signals, `retry` for the
proxies, `jobs` for the consumers, and `runtimes` for Go, the JVM and npm.

A fault in this package shows in the model and in a real run alike, so comparing the two cannot find it.
"""
