"""Hugging Face causal language models. All but `contexts` and `prose` need the `neural` extra."""
