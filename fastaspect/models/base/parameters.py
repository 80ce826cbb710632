"""scikit-learn's parameter conventions, without importing it."""

import math
from collections.abc import Collection
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from fastaspect.errors import InputError


class Parameters:
    """For dataclasses whose fields are their constructor's arguments."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments; with `deep`, those of a wrapped model too."""
        params = {field.name: getattr(self, field.name) for field in fields(self)}
        for name, value in list(params.items()):
            if deep and isinstance(value, Parameters):
                params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change constructor arguments, and return the object."""
        known = self.get_params()
        if unknown := [name for name in params if name not in known]:
            raise InputError(
                f"{type(self).__name__} has no parameter {unknown[0]!r}; it has {', '.join(known)}"
            )
        for key in sorted(params, key=len):
            name, _, inner = key.partition("__")
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def _unfitted(self, **changes: Any) -> Self:
        """A new object with the same arguments, but for `changes`."""
        return type(self)(**self.get_params(deep=False) | changes)

    def __repr__(self) -> str:
        changed = [
            f"{field.name}={getattr(self, field.name)!r}"
            for field in fields(self)
            if repr(getattr(self, field.name)) != repr(field.default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _check_number(
        self, name: str, low: float, high: float = math.inf, *, whole: bool = False
    ) -> None:
        value = getattr(self, name)
        number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
        if not (number and low <= value <= high and value < math.inf):
            bounds = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            kind = "a whole number" if whole else "a number"
            raise InputError(f"{name} must be {kind}, {bounds}; got {value!r:.40}")

    def _check_choice(self, name: str, choices: Collection[object]) -> None:
        if (value := getattr(self, name)) not in list(choices):
            listed = ", ".join(map(repr, choices))
            raise InputError(f"{name} must be one of {listed}; got {value!r:.40}")
