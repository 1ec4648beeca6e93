"""The ways in which preparing can fall short. Each message is shown to the user as it is."""


class BadInput(Exception):
    """Nothing can be measured until the user changes the request."""


class ArmSkipped(Exception):
    """This arm cannot be right on this interpreter; the others still run."""


class ArmFailed(Exception):
    """This arm should have worked and did not."""
