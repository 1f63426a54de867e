(import 'english.libsonnet')('amr-little-prince')
