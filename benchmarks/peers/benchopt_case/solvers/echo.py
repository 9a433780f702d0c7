import os

from benchopt import BaseSolver


class Solver(BaseSolver):
    name = "echo"
    parameters = {"seed": list(range(int(os.environ["JOBS"])))}  # noqa: RUF012
    sampling_strategy = "run_once"

    def set_objective(self, number):
        self.number = number

    def run(self, _):
        self.answer = self.number + self.seed

    def get_result(self):
        return {"answer": self.answer}
