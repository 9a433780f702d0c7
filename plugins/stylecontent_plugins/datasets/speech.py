from stylecontent_plugins.datasets.audio import Audio


class Speech(Audio):
    """Spoken digits: speaker x digit, laid out as the Free Spoken Digit Dataset is."""

    name = "speech"

    public: str | None = "fsdd"
    pattern: str = "**/{digit:d}_{speaker}_{take:d}.*"
    style: str = "speaker"
    content: str = "digit"
