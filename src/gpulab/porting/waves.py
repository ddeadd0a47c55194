"""Finds where a program takes a wave to have 32 lanes, or warpSize to be a constant.

A 32 is suspect only by its name, or in a function whose result can depend on the wave size. A tile of 32 is neither.
"""

import re
from collections.abc import Iterator

from gpulab.porting.outline import Call, Function, Outline, split_arguments

Alarm = tuple[str, int, str]  # the kind, the position and the message

_SHUFFLE = r"__shfl(?:_up|_down|_xor)?(?:_sync)?"
_VOTE = r"__(?:ballot|any|all|match_any|match_all|reduce_\w+?)(?:_sync)?|__lane_id"
_WAVE_SIZE_NAME = re.compile(
    r"(?:k|c10|cuda|gpu|my)?(?:warp|wave|wavefront|(?:n|num)?lanes)|\w*(?:warp|wave|wavefront)(?:size|sz|width|len)"
    r"|\w*(?:threads|lanes)(?:per|in)(?:warp|wave)|k?warpthreads"
)
_LANE_NAME = re.compile(r"lane|warp(?!_?(?:tile|[mnk]\b))|wave|\bw_?id\b", re.IGNORECASE)
_THREAD = r"threadIdx\.[xy]|blockDim\.[xy]"
_SIZED = "An array's size, a template argument and a constexpr must be known at compile time"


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
            target = re.findall(r"(\w+)\s*(?:=(?!=)|\[)", self.code.statement_before(at))[-1:]
            named = bool(target and _LANE_NAME.search(target[0]))
            of_threads = re.search(rf"{self._thread_names(at)}|(?i:thread|block_?(?:size|dim)|\bblock\b)", left)
            if (named and (of_threads or self.sensitive)) or (of_threads and self.is_sensitive(at)):
                fix = "% warpSize" if operator in "%&" else "/ warpSize"
                yield _alarm(
                    at,
                    f"`{operator} {right}` takes a wave to have 32 lanes. Write `{fix}` in device code, and on the "
                    "host ask for hipDeviceAttributeWarpSize.",
                )

    def lanes(self) -> Iterator[Alarm]:
        for match in self.code.find(r"([\w.]+)\s*(==|!=|<=|>=|<|>|\+=)\s*(\w+)"):
            value, at = self.number(match[3], match.start()), match.start()
            if value not in (31, 32) or not self.is_sensitive(at):
                continue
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
    for rule in [*rules, waves.launches, waves.lock_step]:
        yield from (alarm for alarm in rule() if not code.chosen_by_arch(alarm[1]))


def constant_warp_size_alarms(code: Outline) -> Iterator[Alarm]:
    names = ["warpSize"]
    for name, value, position in code.constants:
        if re.search(rf"(?<![.>])\b(?:{'|'.join(names)})\b", value) and "constexpr" not in code.statement_before(
            position
        ):
            names.append(name)
    if any(name == "warpSize" for name, _, _ in code.constants):  # the program's own, which is a constant
        return
    for match in code.find(rf"(?<![.>\w])(?:{'|'.join(names)})\b"):
        before, function = code.statement_before(match.start()), code.function_at(match.start())
        after = code.text[match.end() : match.end() + 200]
        array = re.search(r"(?<![\w.])(?!return|else)[\w>]+[ \t*]+\w+\s*(?:\[[^]]*\]\s*)*\[[^]]*$", before)
        template = re.search(r"\w<[\w\s:,/*+]*$", before) and re.match(r"[\w\s:,/*+]*>\s*(?:[(<:]|\w+\s*[;(])", after)
        keyword = re.search(
            r"\b(?:constexpr\b[^(]*=|if\s+constexpr|static_assert\s*\(|__launch_bounds__\s*\([^)]*$)", before
        )
        if (array and not re.search(r"[=(?]", before[: array.end() - len(array[0])])) or template or keyword:
            alias = "" if match[0] == "warpSize" else f"{match[0]} comes from warpSize. "
            fix = "Use a size that suits both 32 and 64 lanes, or have the host choose a template's instance."
            yield "warp-size-constant", match.start(), f"{alias}{_SIZED}, and since ROCm 7 warpSize is not. {fix}"
        elif (
            match[0] == "warpSize"
            and function
            and function.name == "main"
            and not code.declared_type("warpSize", match.start())
        ):
            fix = "Ask with hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, 0)."
            yield "warp-size-constant", match.start(), f"warpSize exists only in device code. {fix}"
