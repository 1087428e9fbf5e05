"""The shipped weights and shape model. MODEL_CARD.md describes them."""
