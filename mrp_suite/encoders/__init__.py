"""The built-in encoder: pretrained Hugging Face models, their subwords and their quantization."""
