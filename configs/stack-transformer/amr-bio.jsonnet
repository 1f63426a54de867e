(import 'english.libsonnet')('amr-bio')
