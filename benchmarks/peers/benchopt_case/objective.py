from benchopt import BaseObjective


class Objective(BaseObjective):
    name = "empty"

    def set_data(self, number):
        self.number = number

    def get_objective(self):
        return {"number": self.number}

    def evaluate_result(self, answer):
        return {"value": float(answer)}

    def get_one_result(self):
        return {"answer": 0}
