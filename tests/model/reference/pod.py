"""The model's pod with the reference server in it. The kubelet, the kernel and the shutdown table stay the model's."""

from unittest.mock import patch

import sim
from sim.model.clock import COMPLETION
from sim.model.service import Service as ModelService
from tests.model.reference.server import Server


class Service(ModelService):
    """The model works out when the drain will be over. This app checks each time that a request ends."""

    def __init__(self, world, process, server):
        super().__init__(world, process, server)
        server.on_less_work = self._look_soon

    def _look_soon(self):
        if self._on_drained:
            self._world.later(self._process, 0, COMPLETION, self._check_drain)

    def _check_drain(self):
        held_up = self.consumers.is_busy() or (self._awaits_requests and self.server.holds_up_the_drain())
        if self._on_drained and not held_up:
            drained, self._on_drained = self._on_drained, None
            drained()

    def lose_dependencies(self, cause):
        if self._process.alive:
            self.server.lose_dependencies(cause)


def simulate(scenario):
    with patch("sim.model.pod.Server", Server), patch("sim.model.pod.Service", Service):
        return sim.simulate(scenario)
