(import '../lib/multitask.libsonnet')(['eds'])
