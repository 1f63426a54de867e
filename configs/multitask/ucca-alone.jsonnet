(import '../lib/multitask.libsonnet')(['ucca'])
