"""What a careful user of Hydra and MLflow would write: batched calls, and one artifact a job."""

import json
from pathlib import Path

import hydra
import mlflow
from hydra.core.hydra_config import HydraConfig


@hydra.main(".", "config", version_base="1.3")
def main(config):
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    mlflow.set_experiment("plain")
    with mlflow.start_run():
        mlflow.log_params({"seed": config.seed, **config.parameters})
        metrics = {f"metric_{index}": config.seed / (index + 1) for index in range(10)}
        mlflow.log_metrics(metrics)
        file = Path(HydraConfig.get().runtime.output_dir, "result.json")
        file.write_text(json.dumps(metrics))
        mlflow.log_artifact(str(file))


if __name__ == "__main__":
    main()
