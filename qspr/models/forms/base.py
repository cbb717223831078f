"""What every fitted function offers, and its trip to and from plain data.

A form is a frozen dataclass in its own module of this package. Its fields hold numbers, text,
arrays, tuples, dicts with text keys, or other forms. The module's name and the field names are
part of the model file format.
"""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from pydantic_core import core_schema

from qspr.arrays import Floats
from qspr.data.expression import Expression
from qspr.data.inputs import Inputs
from qspr.models import forms


@dataclass(frozen=True, eq=False)
class Form(ABC):
    @property
    @abstractmethod
    def features(self) -> tuple[str, ...]:
        """The columns that the function reads."""

    @abstractmethod
    def __call__(self, inputs: Inputs) -> Floats:
        """One prediction for each row. Columns are found by name; there may be others."""

    def expression(self) -> Expression | None:
        """The function as a formula, where it has one."""
        return None

    def members(self, inputs: Inputs) -> Floats | None:
        """Members x rows: the prediction of each restart, where the function is their mean."""
        return None

    def parameters(self) -> dict[str, Floats]:
        """Named arrays of weights worth publishing, where no formula says it all."""
        return {}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        """Let a record hold a form; pydantic's context is the list of the file's arrays."""
        return core_schema.with_info_plain_validator_function(
            lambda value, info: decode(value, info.context),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda form, info: encode(form, info.context), info_arg=True
            ),
        )


def _kind(form_type: type[Form]) -> str:
    return form_type.__module__.rpartition(".")[2]


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """JSON-ready data. Arrays are appended to `arrays` and referred to by position."""
    if isinstance(value, Form):
        parts = {field.name: encode(getattr(value, field.name), arrays) for field in fields(value)}
        return {"form": _kind(type(value)), "fields": parts}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, dict):
        return {"mapping": {key: encode(item, arrays) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def decode(data: Any, arrays: list[np.ndarray]) -> Any:
    match data:
        case {"form": kind, "fields": parts}:
            if kind not in {module.name for module in pkgutil.iter_modules(forms.__path__)}:
                raise ValueError(f"unknown kind of function '{kind}'")
            importlib.import_module(f"{forms.__name__}.{kind}")
            (form_type,) = (each for each in Form.__subclasses__() if _kind(each) == kind)
            return form_type(**{name: decode(part, arrays) for name, part in parts.items()})
        case {"array": position}:
            return arrays[position]
        case {"mapping": items}:
            return {key: decode(item, arrays) for key, item in items.items()}
        case list():
            return tuple(decode(item, arrays) for item in data)
    return data
