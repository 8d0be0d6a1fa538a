"""The same plan as the model's, played on real processes. It works only on Linux.

Start with `pod`, which says which processes there are and how they work together. `run` is the way in, and `capacity`
refuses a run that this machine cannot play in time.

- Outside the container, `supervisor` joins `kubelet`, `proxies` (with `client`) and `tree` (with `proc`). `queue` and
  `other_pod` look after the jobs.
- `namespace` and `launcher` make the container, and `entrypoints` gives its command line.
- Inside the container run `app`, and the small programs `init` and `child`.
- `clock` keeps the time, `journal` takes each process's notes, and `tracing` merges the notes into one trace.
- `lab` runs the signal lab on real threads.
"""
