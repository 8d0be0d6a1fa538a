"""The app that runs inside the container. `python -m sim.real.app` starts it; `sim.real.pod` says what surrounds it.

The app has two halves. The main thread and a few others do nothing but sleep in real blocking calls, with the masks and
handlers of the scenario's style (`threads`, `handlers`, `runtime`). One more thread runs an event loop that does all
the work: the shutdown (`service`), HTTP (`server`, `listener`, `wire`), jobs (`consumers`) and child processes
(`children`). Start with `__main__`, and then read `service`.

The invariants are:

1. The event loop's thread blocks every signal, so the kernel chooses among the same threads as in the model.
2. The shutdown begins only if the signal code calls `on_signal`. If the signal is lost or a thread is stuck, the app
   serves on until it is killed.
3. Work is a timer, and counts from when it was due to begin. So one late timer does not make all later ones late.
4. Each note goes to the journal at once, since the app may be killed at any moment.
5. The app exits if its control socket to gracelab closes (`world`, `messages`).
"""
