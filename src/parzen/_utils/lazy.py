"""An attribute that is computed on first use."""

import functools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """Without Python 3.11's lock, which all instances share: it would make threads wait for
        each other's samples, and a child forked while it is held wait for ever."""

        def __get__(self, instance: object, owner: Any = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value
