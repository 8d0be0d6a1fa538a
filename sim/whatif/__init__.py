"""Everything that runs the model again with something changed: interventions, fixes, sweeps and the tuner."""
