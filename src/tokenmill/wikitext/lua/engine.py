"""Run {{#invoke:}} in Lua 5.1, the version that MediaWiki uses.

A module sees only the environment that sandbox.lua builds: no files, processes, loaders or Python
objects. The library calls Python through one function, which takes and returns plain values.
"""

from functools import cache
from pathlib import Path

from lupa.lua51 import LuaError, LuaRuntime

from tokenmill.wikitext.lua.services import Services, sanitize_lua_text
from tokenmill.wikitext.templates.errors import (
    FAILURE_PATTERN,
    BudgetExceededError,
    ExpansionError,
    format_failure,
)
from tokenmill.wikitext.templates.frames import Context, Frame
from tokenmill.wikitext.templates.missing import mark_missing_values

# MediaWiki allows 50 MB per page, but Lua 5.1 holds as much again in garbage.
MAX_HEAP_BYTES = 160 << 20
HEADROOM_BYTES = 40 << 20  # reserved for the result of one Python call
GC_THRESHOLD_BYTES = 64 << 20
INVOKE_STEPS, SERVICE_STEPS = 2000, 200
#: Up to this many arguments are expanded eagerly, which saves one call from Lua for each.
MAX_EAGER_ARGUMENTS = 4

_TABLE_TYPES = dict, list
_MISSING_MODULE_HTML = b'<strong class="error"></strong>'
_BOOTSTRAP = b"""
local sources, python = ...
local loaded = {}
local function import(name)
  loaded[name] = loaded[name] or assert(loadstring(sources[name], "=" .. name))(import, python)
  return loaded[name]
end
import("budget").steps = math.huge
local sandbox = import("sandbox")
return sandbox.invoke, sandbox.collect_garbage
"""


class Engine:
    """One Lua state, for one sequence of pages."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._services = Services(context)
        self._pending_error: Exception | None = None
        self._lua = LuaRuntime(
            encoding=None,
            register_eval=False,
            register_builtins=False,
            attribute_filter=_deny_attribute_access,
            unpack_returned_tuples=True,
            max_memory=MAX_HEAP_BYTES,
        )
        bridge = {
            b"call": self._dispatch_service,
            b"max_heap_bytes_before_call": MAX_HEAP_BYTES - HEADROOM_BYTES,
        }
        tables = self._lua.table_from(_read_lua_sources()), self._lua.table_from(bridge)
        self._invoke, self._collect_garbage = self._lua.execute(_BOOTSTRAP, *tables)

    def invoke(self, function_name: bytes, frame: Frame) -> bytes:
        """Call `function_name` of the module `frame.title`."""
        context = self._context
        context.consume_budget(INVOKE_STEPS)
        if not self._services.has_module(frame.title):
            context.missing_names.append(context.compiler.get_label(frame.title))
            return _MISSING_MODULE_HTML
        if len(frame.arguments) > MAX_EAGER_ARGUMENTS:
            return self._run_function(function_name, frame)
        return self._run_cached(function_name, frame)

    def close(self) -> None:
        del self._invoke, self._collect_garbage, self._lua

    def _run_cached(self, function_name: bytes, frame: Frame) -> bytes:
        """Run a function, caching by its arguments and, if it reads them, the parent frame's."""
        context, services, parent = self._context, self._services, frame.caller
        assert parent is not None
        cache_key = b"\0%b\0%b" % (function_name, _build_cache_key(frame))
        # Top-level calls are already cached by their wikitext.
        is_nested = parent.caller and parent.caller.caller
        has_parent_key = (
            is_nested
            and len(parent.arguments) <= MAX_EAGER_ARGUMENTS
            and self._is_module_wrapper(parent)
        )
        if has_parent_key:
            cache_key += b"\1" + _build_cache_key(parent)
        text = context.get_cached_result(cache_key)
        if text is None:
            snapshot, access_count = context.take_snapshot(), services.parent_access_count
            text = self._run_function(function_name, frame)
            if (
                has_parent_key or services.parent_access_count == access_count
            ) and not FAILURE_PATTERN.match(text):
                context.cache_result(cache_key, snapshot, text)
        return text

    def _is_module_wrapper(self, frame: Frame) -> bool:
        """Return whether the template of `frame` only invokes a module, with its own arguments."""
        template = self._context.compiler.get_template(frame.title)
        return bool(template and template.module)

    def _run_function(self, function_name: bytes, frame: Frame) -> bytes:
        context, frames = self._context, self._services.frames
        assert frame.caller is not None
        frame_index, title = len(frames), context.site.get_full_name(frame.title).encode()
        frames += frame, frame.caller
        missing_count = len(context.missing_names)
        self._services.parent_indices.append(frame_index + 1)
        try:
            context.steps, context.overhead, succeeded, text = self._invoke(
                context.steps,
                context.page_serial,
                context.namespace,
                title,
                function_name,
                frame_index,
            )
        except LuaError:  # the hook fired in the last few instructions
            context.steps, succeeded, text = -1, False, b""
        finally:
            del frames[frame_index:], self._services.parent_indices[-1]
        if self._lua.get_memory_used() > GC_THRESHOLD_BYTES:
            self._collect_garbage(GC_THRESHOLD_BYTES // 2 // 1024)
        if error := self._pending_error:
            self._pending_error = None
            raise error
        if succeeded:
            text = context.consume_budget(0, sanitize_lua_text(text))
            if "mw.wikibase" in context.missing_names[missing_count:]:
                return mark_missing_values(text, context.compiler.word_table)
            return text
        failed_frame = frame.caller if frame.caller.caller else frame
        return context.consume_budget(
            0, format_failure(context.compiler.get_label(failed_frame.title))
        )

    def _dispatch_service(
        self, steps: float, name: bytes, *arguments: object
    ) -> tuple[object, ...]:
        """Handle `budget.call_service`: return the remaining steps, a success flag and the result.

        The result is the service's values or an error message. No exception may propagate into Lua,
        where a module could catch it and keep a reference to it.
        """
        context = self._context
        context.steps = steps
        try:
            context.consume_budget(SERVICE_STEPS)
            result = getattr(self._services, name.decode())(*arguments)
            if isinstance(result, bytes):
                context.consume_budget(0, result)
            elif isinstance(result, _TABLE_TYPES):
                result = self._lua.table_from(result, recursive=name != b"get_arguments")
        except (
            ExpansionError,
            ArithmeticError,
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            return (
                context.steps,
                False,
                f"bad call of {name.decode()}: {error!s:.200}".encode(errors="replace"),
            )
        except Exception as error:
            # Budget exceeded, or an internal error: Lua unwinds, and `_run_function` re-raises it.
            self._pending_error = (
                BudgetExceededError() if isinstance(error, RecursionError) else error
            )
            return -1, False, b"stopped"
        return (
            (context.steps, True, *result)
            if isinstance(result, tuple)
            else (context.steps, True, result)
        )


def _build_cache_key(frame: Frame) -> bytes:
    values = [b"%b\0%b" % (name, frame.expand_argument(name) or b"") for name in frame.arguments]
    return b"\0".join([b"%d" % frame.title.namespace, frame.title.name.encode(), *values])


@cache
def _read_lua_sources() -> dict[bytes, bytes]:
    return {path.stem.encode(): path.read_bytes() for path in Path(__file__).parent.glob("*.lua")}


def _deny_attribute_access(*_: object) -> str:
    raise AttributeError
