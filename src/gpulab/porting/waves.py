"""Finds where a program takes a wave to have 32 lanes.

A 32 is suspect only by its name, or in a function whose result can depend on the wave size. A tile of 32 is neither.
"""

import re
from collections.abc import Iterator

from gpulab.porting.outline import Alarm, Call, Function, Outline, split_arguments

_SHUFFLE = r"__shfl(?:_up|_down|_xor)?(?:_sync)?"
_VOTE = r"__(?:ballot|any|all|match_any|match_all|reduce_\w+?)(?:_sync)?|__lane_id"
_WAVE_SIZE_NAME = re.compile(
    r"(?:k|c10|cuda|gpu|my)?(?:warp|wave|wavefront|(?:n|num)?lanes)|\w*(?:warp|wave|wavefront)(?:size|sz|width|len)"
    r"|\w*(?:threads|lanes)(?:per|in)(?:warp|wave)|k?warpthreads"
)
_LANE_NAME = re.compile(r"(?:^|_)(?:n?lanes?|n?warps?(?!_(?:tile|[mnk]$))|waves?|w_?id)(?:id|idx)?(?:_|$)")
_THREAD = r"threadIdx\.[xy]|blockDim\.[xy]"


def number(text: str) -> int | None:
    match = re.fullmatch(r"(0[xX][\da-fA-F]+|[1-9]\d*)[uUlL]*", text.replace("'", ""))
    return int(match[1], 0) if match else None


def _is_wave_size_name(name: str) -> bool:
    return bool(_WAVE_SIZE_NAME.fullmatch(name.replace("_", "").lower()))


def _spans_wave(shuffle: Call) -> bool:
    """With a width, a shuffle stays in its own group of lanes, whatever the wave size."""
    width = shuffle.arguments[3 if shuffle.name.endswith("_sync") else 2 :]
    return not width or "warpSize" in width[0]


class _Waves:
    def __init__(self, code: Outline) -> None:
        self.code = code
        every_shuffle = list(code.calls(_SHUFFLE))
        self.shuffles = list(filter(_spans_wave, every_shuffle))
        whole_wave = [*self.shuffles, *code.calls(_VOTE)]
        self.in_groups = bool(every_shuffle) and not whole_wave  # the program keeps to warps of its own size
        self.sensitive = self._with_callers({code.function_at(call.start) for call in whole_wave} - {None})

    def _with_callers(self, found: set[Function | None]) -> set[Function | None]:
        """Device code that reaches those functions. A launch is no call."""
        device = [each for each in self.code.functions if "__" in each.head]
        while names := "|".join(each.name for each in found if each and "__global__" not in each.head):
            callers = {each for each in device if re.search(rf"\b(?:{names})\s*[(<]", self.code.body(each))}
            if callers <= found:
                break
            found |= callers
        return found

    def is_sensitive(self, position: int) -> bool:
        return self.code.function_at(position) in self.sensitive

    def number(self, text: str, position: int) -> int | None:
        """None for a constant named as the wave size, which is reported once, where it is defined."""
        return None if _is_wave_size_name(text) else number(self.code.value(text, position))

    def named_constants(self) -> Iterator[Alarm]:
        for match in self.code.find(r"(?<![.>])\b(\w+)(?:\s*=\s*|\s*\{\s*|[ \t]+)\(?(\w+)\)?[ \t]*(?=[;,>)}\n])"):
            name, value = match[1], number(match[2])
            parts = re.fullmatch(
                r"k?(?:log2?)?(?:warp|lane)(?:size)?(?:mask|shift|log2?)?", name.replace("_", "").lower()
            )
            derived = parts and value in (5, 31) and re.search("mask|shift|log", name.lower())
            if ((value == 32 and _is_wave_size_name(name)) or derived) and not self.in_groups:
                yield _alarm(
                    match.start(),
                    f"{name} is {value}, and a wave has 64 lanes on an Instinct. Use warpSize in device code, and "
                    "hipDeviceAttributeWarpSize on the host. Or keep groups of 32, and give each shuffle that width.",
                )

    def template_arguments(self) -> Iterator[Alarm]:
        for function in self.code.functions:
            header = re.match(r"template\s*<([^()]*?)>", function.head)
            for index, parameter in enumerate(split_arguments(header[1]) if header and not self.in_groups else ()):
                name = parameter.partition("=")[0].split()[-1]
                for use in (
                    self.code.find(rf"\b{function.name}\s*<(?!<)([^;()]*?)>") if _is_wave_size_name(name) else ()
                ):
                    if any(self.number(given, use.start()) == 32 for given in split_arguments(use[1])[index:][:1]):
                        yield _alarm(
                            use.start(),
                            f"This makes {name} 32. Instantiate for 32 and for 64, and choose by "
                            "hipDeviceAttributeWarpSize on the host.",
                        )

    def _thread_names(self, position: int) -> str:
        """A pattern for the thread's index, the block's size, and the variables that are made from them."""
        body, names = self.code.body(self.code.function_at(position)), [_THREAD, r"(?i:\w*lane\w*|tid)"]
        for name, value in re.findall(r"(\w+)\s*=(?!=)([^;,]*)", body):
            if re.search(rf"\b(?:{'|'.join(names)})\b", value) and not re.search(r"\[|\w\s*\(|blockIdx.*[-/]", value):
                names.append(name)
        return rf"\b(?:{'|'.join(names)})\b"

    def _is_deliberate(self, left: str, at: int) -> bool:
        """Room for the most waves that a block can have, or words of 32 bits in code that knows about warpSize."""
        statement, body = self.code.statement_before(at), self.code.body(self.code.function_at(at))
        room = re.search(r"__shared__[^=]*\[[^]]*$|(?i:max|most)\w*\s*=[^=]*$", statement)
        word = "warpSize" in body and "__ballot" in body and re.search(r"\[[^]]*$", statement)
        return bool(room or word or re.search(rf"\b{re.escape(left)}\s*=[^;,]*%\s*warpSize", body))

    def arithmetic(self) -> Iterator[Alarm]:
        meant = {"%": 32, "/": 32, "&": 31, ">>": 5}
        for match in self.code.find(r"(\([^()]*\)|[\w.]+)\s*(%|/|&|>>)\s*(\w+)"):
            left, operator, right, at = match[1], match[2], match[3], match.start(2)
            if self.number(right, at) != meant[operator] or self.in_groups:
                continue
            if self._is_deliberate(left, at):
                continue
            line = self.code.text[self.code.text.rfind("\n", 0, at) + 1 : at]
            target = re.findall(r"#\s*define\s+(\w+)", line)
            target += re.findall(r"(\w+)\s*(?:=(?!=)|\[)", self.code.statement_before(at))
            named = bool(target and _LANE_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", target[-1]).lower()))
            of_threads = re.search(rf"{self._thread_names(at)}|(?i:thread|block_?(?:size|dim)|\bblock\b)", left)
            if (named and (of_threads or self.sensitive)) or (of_threads and self.is_sensitive(at)):
                fix = "% warpSize" if operator in "%&" else "/ warpSize"
                yield _alarm(
                    at,
                    f"`{operator} {right}` takes a wave to have 32 lanes. Write `{fix}` in device code, and on the "
                    "host ask for hipDeviceAttributeWarpSize. If the 32 is the data's, give each shuffle that width.",
                )

    def wave_counts(self) -> Iterator[Alarm]:
        waves = r"(?i:(?:k|n|num)?_?warps(?:_?per_?block)?)"
        for match in self.code.find(rf"\b(?:{waves}\s*\*\s*32|32\s*\*\s*{waves})\b"):
            if self.sensitive:
                fix = "Multiply by warpSize, or on the host by hipDeviceAttributeWarpSize."
                yield _alarm(match.start(), f"`{match[0]}` takes a wave to have 32 lanes. {fix}")

    def lanes(self) -> Iterator[Alarm]:
        for match in self.code.find(r"([\w.]+)\s*(==|!=|<=|>=|<|>|\+=)\s*(\w+)"):
            value, at = self.number(match[3], match.start()), match.start()
            if value not in (31, 32) or not self.is_sensitive(at):
                continue
            if re.search(rf"for\s*\([^;]*\b{re.escape(match[1])}\s*=[^;]*;\s*$", self.code.text[max(0, at - 200) : at]):
                continue  # a loop's end is the data's, as in a tile of 32
            if re.fullmatch(self._thread_names(at), match[1]) and (value == 32) != (
                match[2] in ("==", "!=", "<=", ">")
            ):
                fix = "warpSize" if value == 32 else "warpSize - 1"
                yield _alarm(at, f"`{match[0]}` takes a wave to have 32 lanes. Write {fix} for {match[3]}.")

    def shuffle_steps(self) -> Iterator[Alarm]:
        for call in self.shuffles:
            step = "".join(call.arguments[2 if call.name.endswith("_sync") else 1 :][:1])
            function = self.code.function_at(call.start)
            if call.name in ("__shfl", "__shfl_sync"):
                if self.number(step, call.start) == 31:
                    yield _alarm(call.start, "Lane 31 is the last lane only in a wave of 32. Write warpSize - 1.")
            elif self.number(step, call.start) == 16 and not re.search(
                r"__shfl[^;]*,\s*32\b", self.code.body(function)
            ):
                yield _alarm(call.start, "Steps up to 16 cover 32 lanes. Loop over the offsets below warpSize.")
            elif function:
                yield from self._short_loop(call, step, function)

    def wrapped_shuffles(self) -> Iterator[Alarm]:
        """Loops around a function or macro that is one shuffle."""
        holders = {self.code.function_at(call.start) for call in self.shuffles}
        names = [each.name for each in holders if each and not re.search(r"\b(?:for|while)\b", self.code.body(each))]
        for call in self.code.calls("|".join(sorted(names))) if names else ():
            function = self.code.function_at(call.start)
            for step in filter(str.isidentifier, call.arguments[1:]):
                yield from self._short_loop(call, step, function) if function else ()

    def _short_loop(self, call: Call, step: str, function: Function) -> Iterator[Alarm]:
        name = re.findall(r"[A-Za-z_]\w*", step)[-1:]
        before = self.code.text[function.start : call.start]
        starts = list(re.finditer(rf"\b{name[0]}\s*=\s*([^;=]+);([^;]*)", before)) if name else []
        if not starts:
            return
        at, (first, test) = function.start + starts[-1].start(), starts[-1].groups()
        half = re.fullmatch(r"(\w+)\s*(?:/\s*2|>>\s*1)", first.strip())
        limit = re.search(rf"\b{name[0]}\s*(<=?)\s*(\w+)\s*$", test)
        limits = [("<", 5), ("<=", 4)] if "<<" in step else [("<", 32), ("<=", 16)]
        if self.number(half[1] if half else first, at) == (32 if half else 4 if "<<" in step else 16):
            yield _alarm(at, "Shuffles that start at 16 cover 32 lanes. Start at warpSize / 2.")
        elif limit and (limit[1], self.number(limit[2], at)) in limits:
            yield _alarm(at, "Shuffles that end at 16 cover 32 lanes. Go on while the offset is below warpSize.")

    def launches(self) -> Iterator[Alarm]:
        kernels = {each.name for each in self.sensitive if each}
        for match in self.code.find(r"(\w+)\s*(?:<[^;<>]*>)?\s*<<<([^;]*?)>>>"):
            block = "".join(split_arguments(match[2])[1:2])
            declared = re.findall(
                rf"\bdim3\s[^;]*?\b{re.escape(block)}\b\s*(?:=\s*dim3\s*)?[({{]\s*(\w+)\s*([,)}}])",
                self.code.text[: match.start()],
            )
            width = re.sub(r"^dim3\s*\(\s*(\w+).*", r"\1", declared[-1][0] if declared else block)
            if match[1] in kernels and self.number(width, match.start()) == 32:
                yield _alarm(
                    match.start(),
                    f"{match[1]} works wave by wave, and its block is 32 threads wide: half a wave on an Instinct. "
                    "Take the width from hipDeviceAttributeWarpSize.",
                )

    def lock_step(self) -> Iterator[Alarm]:
        for match in self.code.find(r"(\w+)\s*\[\s*[\w.]+\s*\+\s*(?:32|16)\s*\]"):
            if "volatile" in self.code.declared_type(match[1], match.start()):
                message = (
                    "This relies on a warp of 32 moving in step, and volatile does not order one lane after another. "
                    "Finish the reduction with shuffles from warpSize / 2, or keep the barriers."
                )
                yield "wave-size", match.start(), message


def _alarm(position: int, message: str) -> Alarm:
    return "wave-size", position, message


def wave_size_alarms(code: Outline) -> Iterator[Alarm]:
    waves = _Waves(code)
    rules = [waves.named_constants, waves.template_arguments, waves.shuffle_steps, waves.arithmetic, waves.lanes]
    for rule in [*rules, waves.wrapped_shuffles, waves.wave_counts, waves.launches, waves.lock_step]:
        yield from (alarm for alarm in rule() if not code.chosen_by_arch(alarm[1]))
