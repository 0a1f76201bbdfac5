"""The receiving end of the probe: its process, and the steps that its events add up to."""
