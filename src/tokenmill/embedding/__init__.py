"""The input layer of a language model, and its benchmark."""
