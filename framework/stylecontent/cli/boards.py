from stylecontent.records import Outputs


def show_after(outputs: Outputs, boards: set[str]) -> None:
    for i in outputs.ids():
        r = outputs.find(i)
        if r and r["board"] in boards:
            print(
                r["config"]["representation"], r["config"]["model"], r["metrics"], r.get("timings")
            )
