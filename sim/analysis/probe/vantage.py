"""All that the general analysis gets from this package. `sim.analysis.vantage` hands it out for a probe's trace."""

from sim.analysis.probe.causes import chain
from sim.analysis.probe.checks import FROM_OUTSIDE
from sim.analysis.probe.findings import findings_of
from sim.analysis.vantage import Vantage

OUTSIDE = Vantage(sees_inside=False, model_applies=False, checks=FROM_OUTSIDE, chain=chain, findings=findings_of)
