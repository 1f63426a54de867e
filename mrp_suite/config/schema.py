"""The keys of a training config. The top-level ones are AllenNLP's."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from mrp_suite.config.settings import Count, Fraction, Positive, Section, Settings

type Precision = Literal["auto", "float32", "bfloat16"]
type EncoderPrecision = Literal["auto", "float32", "bfloat16", "int8"]
MAX_CORPUS_WEIGHT = 1000


class CorpusConfig(Settings, frozen=True):
    """A corpus with a sampling weight."""

    path: str
    #: Passes over the corpus in each epoch: 3 repeats it three times, and 0.25 samples a quarter of it.
    weight: Annotated[float, Meta(gt=0, le=MAX_CORPUS_WEIGHT)] = 1.0


type Corpora = str | Annotated[list[str | CorpusConfig], Meta(min_length=1)]
#: The corpora of all tasks, or those of each task by name.
type DataPaths = Corpora | dict[str, Corpora]


def list_corpora(paths: DataPaths | None, task: str) -> list[CorpusConfig]:
    """Return the corpora that `paths` assigns to the task named `task`; empty if there are none."""
    corpora = (paths.get(task) if isinstance(paths, dict) else paths) or []
    entries = [corpora] if isinstance(corpora, str) else corpora
    return [CorpusConfig(path=entry) if isinstance(entry, str) else entry for entry in entries]


class TaskConfig(Settings, frozen=True):
    """One entry of `model.tasks`."""

    framework: Section | str
    parser: Section | str
    #: By default, those of the training graphs.
    languages: list[str] = []  # noqa: RUF012
    #: The default beam size of `predict`. Validation during training is greedy.
    beam: Count = 1


class SharedConfig(Settings, frozen=True):
    """`model.shared`: self-attention between the encoder and the heads, trained by all tasks."""

    type: Literal["task_embedding", "task_specific"]
    layers: Count = 3
    heads: Count = 8
    size: Count = 512
    feedforward_size: Count = 512
    task_embedding_size: Count = 20
    dropout: Fraction = 0.1
    #: Concatenate the encoder's vectors to the output, so that sharing loses no information.
    keep_input: bool = True


class ModelConfig(Settings, frozen=True):
    """The `model` section, which a saved model stores."""

    encoder: Section
    tasks: Annotated[dict[Annotated[str, Meta(pattern=r"^[\w-]+$")], TaskConfig], Meta(min_length=1)]
    shared: SharedConfig | None = None
    #: For each language, glosses that replace lemmas; or a JSON file of them, read before training.
    glossary: dict[str, dict[str, str]] | str | None = None
    #: Whether to train a token splitter on the training anchors. A saved model stores its weights here.
    token_cuts: bool | dict[str, dict[str, float]] = False


class ReaderConfig(Settings, frozen=True):
    """The `dataset_reader` section."""

    #: By default, each file's format is detected.
    format: str | None = None
    #: Companion data, which must cover the training and the dev graphs.
    companion: str | list[str] | None = None
    #: Aligns the nodes of unanchored graphs to tokens.
    aligner: Section | str = "combined"
    #: The maximum number of training graphs of each task from each corpus.
    max_instances: Count | None = None
    #: Log each malformed graph and use the others. Unset, it is not serialized, so that the config digests
    #: in existing experiment directories stay valid.
    skip_invalid: bool | UnsetType = UNSET

    @property
    def companion_paths(self) -> list[str]:
        """`companion` as a new list."""
        return [self.companion] if isinstance(self.companion, str) else list(self.companion or [])


class LoaderConfig(Settings, frozen=True):
    """The `data_loader` section."""

    #: The maximum number of tokens in a batch, padding included.
    batch_tokens: Count = 500
    #: Examples of each task in one epoch; by default as many as the smallest task has.
    instances_per_epoch: Count | None = None


class GroupConfig(Settings, frozen=True):
    """The optimizer settings that a parameter group overrides."""

    lr: Positive | None = None
    weight_decay: Annotated[float, Meta(ge=0)] | None = None


class OptimizerConfig(Settings, frozen=True):
    """The `trainer.optimizer` section."""

    type: Literal["adamw"] = "adamw"
    lr: Positive = 2e-3
    #: The learning rate of a fine-tuned encoder.
    encoder_lr: Positive = 5e-5
    betas: tuple[Fraction, Fraction] = (0.9, 0.98)
    weight_decay: Annotated[float, Meta(ge=0)] = 0.01
    #: Regular expressions for the names of parameters, and their settings; from the bottom of the model up.
    parameter_groups: tuple[tuple[tuple[str, ...], GroupConfig], ...] = ()


class SchedulerConfig(Settings, frozen=True):
    """The learning rate schedule: a linear warm-up for `cut_frac` of all steps, then the decay of `type`."""

    type: Literal["slanted_triangular", "inverse_sqrt", "constant"] = "slanted_triangular"
    cut_frac: Fraction = 0.05
    #: The peak learning rate divided by the lowest.
    ratio: Annotated[float, Meta(ge=1)] = 32.0
    #: Train only the top group of parameters in the first epoch, and one group more in each after it.
    gradual_unfreezing: bool = False
    #: Multiply each group's learning rate by `decay_factor` for every group above it.
    discriminative_fine_tuning: bool = False
    decay_factor: Positive = 0.38

    def __post_init__(self) -> None:
        if self.type == "inverse_sqrt" and not self.cut_frac:
            raise ValueError(
                "cut_frac must be > 0 for inverse_sqrt, which decays from the end of the warm-up"
            )


class TrainerConfig(Settings, frozen=True):
    """The `trainer` section."""

    num_epochs: Count = 20
    max_steps: Count | None = None
    #: Stop after this many epochs without a better dev score.
    patience: Count | None = None
    optimizer: OptimizerConfig = OptimizerConfig()
    learning_rate_scheduler: SchedulerConfig = SchedulerConfig()
    grad_norm: Positive = 5.0
    #: The decay of an exponential moving average of the weights, which is validated and saved; 0 for none.
    moving_average: Fraction = 0.0
    #: At the end, try the mean of the weights of this many best epochs, and keep it unless it scores lower.
    average_checkpoints: Count = 1
    #: A checkpoint is written after every epoch, and within one after this many seconds.
    checkpoint_seconds: Positive = 300.0
    #: Halve `model.tar.gz` by rounding its weights to float16.
    compact_archive: bool = False
    # Unset keys are not serialized, so that the config digests in existing experiment directories stay valid.
    #: The metric by which the best epoch is chosen, for all tasks or by task name; by default `mrp`.
    validation_metric: str | dict[str, str] | UnsetType = UNSET
    #: Write TensorBoard logs to the run's `tensorboard` directory.
    tensorboard: bool | UnsetType = UNSET
    device: str = "auto"
    precision: Precision = "auto"

    def get_validation_metric(self, task: str) -> str:
        """Return the name of the metric that scores the dev graphs of the task named `task`."""
        metric = self.validation_metric
        return (metric.get(task) if isinstance(metric, dict) else metric) or "mrp"


class Config(Settings, frozen=True):
    """A complete training config."""

    model: ModelConfig
    train_data_path: DataPaths | None = None
    validation_data_path: DataPaths | None = None
    dataset_reader: ReaderConfig = ReaderConfig()
    data_loader: LoaderConfig = LoaderConfig()
    trainer: TrainerConfig = TrainerConfig()
    #: A trained model to start from.
    initialize_from: str | None = None
    random_seed: Annotated[int, Meta(ge=0, lt=2**32)] = 1
