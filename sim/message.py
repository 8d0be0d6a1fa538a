"""What `sim` has to say, as data. `tui.text.say` makes the sentence, in the user's language."""


class Message:
    """Teaching prose: the key of a sentence in the catalogue, and the values for its gaps."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.key, self.values) == (other.key, other.values)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.key!r}, **{self.values!r})"


class Statement(Message):
    """Evidence or an error, which callers of the API need as text too. Its key is its English wording."""

    def __str__(self) -> str:
        return self.key.format(**self.values)
