import pytest
import torch
from torch import nn

from mrp_suite.config import parse_settings
from mrp_suite.config.schema import SchedulerConfig, TrainerConfig
from mrp_suite.training.optimizer import Optimizer, compute_lr_multiplier


def test_learning_rate_schedules():
    slanted = SchedulerConfig(cut_frac=0.1, ratio=10)
    multipliers = [compute_lr_multiplier(slanted, progress) for progress in (0, 0.1, 0.55, 1)]
    assert multipliers == pytest.approx([0.1, 1, 0.55, 0.1])
    inverse_sqrt = SchedulerConfig(type="inverse_sqrt", cut_frac=0.1, ratio=1e9)
    assert compute_lr_multiplier(inverse_sqrt, 0.4) == pytest.approx(0.5)
    assert compute_lr_multiplier(SchedulerConfig(type="constant"), 0.9) == 1


@pytest.mark.slow
def test_state_follows_renamed_parameter_into_another_group():
    settings = parse_settings(
        TrainerConfig, {"moving_average": 0.5, "optimizer": {"parameter_groups": [[["^old$"], {}]]}}
    )
    old_model, new_model = (
        nn.ParameterDict([("first", torch.ones(2)), (name, torch.ones(3))]) for name in ("old", "new")
    )
    old_optimizer, new_optimizer = Optimizer(old_model, settings), Optimizer(new_model, settings)
    (old_model["first"].sum() - 2 * old_model["old"].sum()).backward()
    old_optimizer.step(0, 0.5)

    new_optimizer.load_state_tensors(old_optimizer.get_state_tensors(), {"first": "first", "new": "old"})

    for old_name, new_name in (("first", "first"), ("old", "new")):
        torch.testing.assert_close(
            new_optimizer.adamw.state[new_model[new_name]], old_optimizer.adamw.state[old_model[old_name]]
        )
    torch.testing.assert_close(new_optimizer.ema_parameters, old_optimizer.ema_parameters[::-1])
