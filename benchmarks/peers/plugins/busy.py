import time

from stylecontent_plugins.models.mean import FittedMean, Mean


class Busy(Mean):
    """Computes for a second over the five episodes of `synthetic`."""

    name = "busy"

    def fit(self, train, rng) -> FittedMean:
        end = time.thread_time() + 0.2
        while time.thread_time() < end:
            sum(range(1000))
        return super().fit(train, rng)
