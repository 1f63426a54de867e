"""One whole prediction run, in a single process or in each process that `torchrun` starts."""

from collections.abc import Sequence
from typing import Any

from mrp_suite.inference.outputs import check_prediction_output
from mrp_suite.inference.predictor import Predictor
from mrp_suite.runtime.distributed import init_distributed


def launch_prediction(
    model_path: str,
    source: str | Sequence[str],
    output_path: str,
    *,
    device: str | None,
    output_format: str | None,
    companion_paths: Sequence[str],
    resume: bool,
    **options: Any,
) -> None:
    """Join the process group, load a model onto `device`, and call `Predictor.predict_file` with `options`.

    Raises:
        DataError: If any sentence failed; the output is complete nonetheless.
    """
    # `predict_file` checks this too, but only after the model has been loaded, which takes seconds.
    data_paths = [source, *companion_paths] if isinstance(source, str) else companion_paths
    check_prediction_output(output_path, output_format, model_path, data_paths, resume)
    with init_distributed(device) as distributed:
        summary = Predictor.from_path(model_path, device).predict_file(
            source,
            output_path,
            output_format=output_format,
            companion=companion_paths,
            resume=resume,
            distributed=distributed,
            **options,
        )
    # Raised outside the process group, so that the other ranks exit normally.
    summary.raise_for_failures()
