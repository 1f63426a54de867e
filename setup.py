"""The package layout, which has four source roots; all metadata is in pyproject.toml."""

from setuptools import find_namespace_packages, find_packages, setup

plugin_packages = find_packages("plugins")
config_packages = find_namespace_packages("configs", exclude=["*__pycache__"])

setup(
    packages=[
        *find_packages(include=["mrp_suite*"]),
        *plugin_packages,
        "mrp_models",
        "mrp_configs",
        *(f"mrp_configs.{name}" for name in config_packages),
    ],
    package_dir={
        "mrp_suite": "mrp_suite",
        "mrp_configs": "configs",
        "mrp_models": "models",
        **{name: f"plugins/{name}" for name in plugin_packages if "." not in name},
    },
    package_data={
        "": ["py.typed", "*.jsonnet", "*.libsonnet", "*.txt", "*.html", "*.css", "*.js", "sample/**/*.mrp"],
        "mrp_models": ["*.tar.gz", "*.md"],
    },
)
