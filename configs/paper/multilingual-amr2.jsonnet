(import 'sheth2021.libsonnet')(['deu', 'spa', 'ita'], std.extVar('AMR_UNLABELLED'))
