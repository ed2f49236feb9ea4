"""The answer to a check."""

import dataclasses
from typing import Any, Literal

from ._server import failure


@dataclasses.dataclass(frozen=True)
class Decision:
    """The verdict on a request. Text that does not apply is empty."""

    verdict: Literal["allow", "deny"]
    """Allow means no objection, and never an approval."""
    reason: str = ""
    """A denial, written for the model."""
    retry: str = ""
    """The whole command with only the refused kill replaced. It passes the guard."""
    suggestion: str = ""
    """A command that stops only the agent's own matches."""
    denials: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    policy_warnings: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    """What added policy warns of, without denying."""
    effects: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    gaps: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    failures: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)
    """Troubles that changed no verdict. Show them to the user."""
    request: dict[str, Any] = dataclasses.field(default_factory=dict)
    id: str = ""
    """Set if the decision was logged, for `guardctl explain --id`."""
    time: str = ""
    version: int = 1
    raw: dict[str, Any] = dataclasses.field(default_factory=dict, repr=False)
    """The decision's JSON, with any field that this class lacks."""

    @property
    def denied(self) -> bool:
        """Whether the command must not run."""
        return self.verdict != "allow"


FIELDS = frozenset(field.name for field in dataclasses.fields(Decision)) - {"raw"}


def decision_from(answer: dict[str, Any]) -> Decision:
    """Read the JSON of a decision."""
    if answer.get("verdict") not in ("allow", "deny"):
        raise ValueError("its answer has no verdict")
    known = {name: value for name, value in answer.items() if name in FIELDS}
    return Decision(**known, raw=answer)


def refusal(error: Exception) -> Decision:
    """Deny what could not be checked."""
    cause = str(error) or repr(error)
    rule = "try-again" if isinstance(error, TimeoutError) else "broken-guard"
    return decision_from(
        {
            "version": 1,
            "verdict": "deny",
            "reason": failure(cause),
            "denials": [{"rule": rule, "message": cause}],
        }
    )
