(import 'sheth2021.libsonnet')(['deu', 'spa', 'ita', 'zho'])
