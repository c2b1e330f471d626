"""How programs and people write that there is no value, in lower case."""

MARKERS = (
    *("na", "n/a", "#n/a", "#na", "n.a.", "null", "(null)", "<na>", "nan", "nat", "\\n"),
    *("?", ".", "-", "--", "–", "—"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"),
    *("0000-00-00", "00000000", "0000-00-00 00:00:00"),
    *("0001-01-01", "0001-01-01 00:00:00", "0001-01-01t00:00:00"),
)

PLACEHOLDERS = (
    *("unknown", "none", "missing", "nil", "blank", "(blank)", "empty", "no data", "tbd", "tbc", "unk"),
    *("not available", "not applicable", "not known", "not given", "not provided", "not specified"),
    *("not set", "unspecified", "undefined", "inf", "-inf", "infinity", "-infinity"),
)
"""Words that may mean something, so the user is told when one is read as missing."""
