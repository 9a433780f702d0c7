from benchopt import BaseDataset


class Dataset(BaseDataset):
    name = "one"

    def get_data(self):
        return {"number": 1}
