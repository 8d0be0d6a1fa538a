"""Records what a real kubelet and real proxies do, so that the model has a witness outside this project.

`run.sh` is the only way in: it fetches the programs and starts a recorder in namespaces of its own. The recorders run
on the system's Python, so they use the standard library alone. docs/reference/recordings.md says what they found.

    kubelet.py    deletes one pod for each case in cases.py, and saves what witness.py saw
    cluster.py    starts the control plane; node.py starts the kubelet, and api.py talks to them
    app.c         is the program in every container
    proxy.py      puts nginx and HAProxy in front of the failing servers in backends.py
    sandbox.py    holds what both recorders share
"""
