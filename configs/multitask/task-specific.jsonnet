(import '../lib/multitask.libsonnet')(['ucca', 'eds'], 'task_specific')
