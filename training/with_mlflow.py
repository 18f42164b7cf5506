"""Track a run with MLflow, in a file on this machine. Another tracker takes the same callback.

pip install mlflow
python training/with_mlflow.py
mlflow ui --backend-store-uri sqlite:///mlflow.db
"""

import os

import typer

from silvergold_training import Config, Progress, train

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")  # it is read on import
import mlflow


def log(progress: Progress) -> None:
    mlflow.log_metrics(progress.metrics, step=progress.steps)


def main(config: str = "quick") -> None:
    settings = Config.load(config)
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    with mlflow.start_run():
        mlflow.log_params(settings.flat())
        run = train(settings, callback=log)
        mlflow.log_artifact(str(run / "model.safetensors"))


if __name__ == "__main__":
    typer.run(main)
