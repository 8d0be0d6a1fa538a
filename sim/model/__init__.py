"""The model: one pod on SimPy. Start with `pod`, which puts the parts together.

- Outside the container, `kubelet` sends the signals, `routing` and `pools` play the proxies, and `queue` holds the
  jobs.
- On a signal's way, `entrypoints` builds the process tree, `kernel` delivers the signal, and `handlers` is the app's
  signal code.
- In the app, `service` runs the shutdown on `server` (with `workers`), `consumers` and `children`.
- All of them share a `world`, whose `clock` decides the order of things that happen in the same instant.
"""
