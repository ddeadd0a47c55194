"""One launch's view of memory. It checks every access for bounds and for races.

Each tensor argument gets addresses of its own, far from the others', so a pointer tells which tensor it came from
however far it has strayed. As an integer, a pointer is the real address, which `data_ptr()` gives and tables hold.
"""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpulab.tritonkit.addresses import LiveTensors
from gpulab.tritonkit.blame import current_line
from gpulab.tritonkit.counts import Access, Fault, Launch
from gpulab.tritonkit.threads import Threads, Visit

_SPAN_BITS = 48
_NOBODY = np.iinfo(np.int32).max
_VERBS = {"load": "loads", "store": "stores to", "atomic": "updates"}
_RACE_ADVICE = (
    "Programs run in no fixed order. Give each element to one program, combine with tl.atomic_add, "
    "or use a second launch."
)
_THREADS_ADVICE = (
    "The element has another position in that block, so it can belong to another thread, and nothing orders the two. "
    "Put tl.debug_barrier() between them, or touch each element through one block of offsets only."
)


class Storage:
    """The memory behind one or more tensors, and for each element the first program that touched it."""

    def __init__(self, address: int, size: int, itemsize: int) -> None:
        self.address, self.itemsize, self.length = address, itemsize, size // itemsize
        self.bytes: NDArray[np.uint8] = np.asarray(memoryview((ctypes.c_uint8 * size).from_address(address)))
        self.first: dict[str, NDArray[np.int32]] = {}  # by load, store and atomic
        self.accumulates = False  # so that running the launch twice gives another result

    def touched(self, op: str, elements: NDArray[Any], program: int) -> None:
        if op not in self.first:
            self.first[op] = np.full(self.length, _NOBODY, np.int32)
        self.first[op][elements] = np.minimum(self.first[op][elements], program)


@dataclass
class Region:
    """One tensor argument, or the whole storage that an address leads to."""

    name: str
    storage: Storage
    start: int  # in bytes, within the storage
    base: int  # the address that the kernel sees
    itemsize: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: str  # torch's name
    by_address: bool = False

    @property
    def shift(self) -> int:
        """From a real address to the kernel's."""
        return self.base - self.storage.address - self.start

    @cached_property
    def extent(self) -> int:
        """The elements from its first to its last."""
        return 0 if 0 in self.shape else 1 + sum((n - 1) * s for n, s in zip(self.shape, self.strides, strict=True))

    @cached_property
    def own(self) -> NDArray[np.bool_] | None:
        """For a view with gaps, which elements of the extent are its own."""
        own = np.zeros(self.extent, bool)
        np.lib.stride_tricks.as_strided(own, self.shape, self.strides)[...] = True
        return None if own.all() else own

    def elements(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        size = self.extent * self.itemsize // dtype.itemsize * dtype.itemsize
        return self.storage.bytes[self.start : self.start + size].view(dtype)


class Memory:
    def __init__(self, launch: Launch, keep_accesses: bool) -> None:
        self.launch, self.keep_accesses = launch, keep_accesses
        self.regions: list[Region] = []
        self.storages: dict[int, Storage] = {}
        self.on_reach: Callable[[Any], None] = lambda tensor: None  # told of each tensor before it is touched
        # For the debugger. An access is its kind, pointers, mask and values; a load's are filled in afterwards.
        self.on_program: Callable[[], None] = lambda: None
        self.on_access: Callable[[str, NDArray[Any], NDArray[Any], NDArray[Any]], None] = lambda *access: None
        self.threads = Threads(launch)
        self._live, self._reached = LiveTensors(), dict[int, Region]()
        self.start_program(0)

    def start_program(self, number: int) -> None:
        self.program = number
        self.ordered = False  # after an atomic a program may hold a lock, so its accesses are not called races
        self.holds_poison = False
        self.threads.barrier()
        self.on_program()

    def region_of(self, address: int) -> Region | None:
        return self.regions[place] if 0 <= (place := (address >> _SPAN_BITS) - 1) < len(self.regions) else None

    def add(self, name: str, tensor: Any) -> int:
        """The address that the kernel gets for this tensor, aligned as the real one is."""
        start = tensor.storage_offset() * tensor.element_size()
        return self._add(name, tensor, start, tuple(tensor.shape), tuple(tensor.stride())).base

    def _add(self, name: str, tensor: Any, start: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> Region:
        self.on_reach(tensor)
        whole, itemsize = tensor.untyped_storage(), tensor.element_size()
        address, dtype = whole.data_ptr(), str(tensor.dtype).removeprefix("torch.")
        if address not in self.storages:
            self.storages[address] = Storage(address, whole.nbytes(), itemsize)
        base = (2 * len(self.regions) + 3 << _SPAN_BITS - 1) + (address + start) % 256
        self.regions.append(Region(name, self.storages[address], start, base, itemsize, shape, strides, dtype))
        return self.regions[-1]

    def to_pointers(self, integers: NDArray[Any]) -> NDArray[np.uint64]:
        """A real address tells only its allocation, so that is its bounds. One that leads nowhere stays as it is."""
        pointers = integers.astype(np.int64)
        for tensor, lanes in self._live.holding(pointers):
            whole = tensor.untyped_storage()
            if whole.data_ptr() not in self._reached:
                names = (each.name for each in self.regions if each.storage.address == whole.data_ptr())
                name = f"(the storage of {next(names, f'a tensor of shape {tuple(tensor.shape)}')})"
                region = self._add(name, tensor, 0, (whole.nbytes() // tensor.element_size(),), (1,))
                region.by_address, self._reached[whole.data_ptr()] = True, region
            pointers[lanes] += self._reached[whole.data_ptr()].shift
        return pointers.view(np.uint64)

    def to_integers(self, pointers: NDArray[Any]) -> NDArray[np.int64]:
        shifts = np.array([0, *(region.shift for region in self.regions), 0])
        addresses = pointers.view(np.int64)
        return np.asarray(addresses - shifts[np.clip(addresses >> _SPAN_BITS, 0, len(shifts) - 1)])

    def load(self, pointers: NDArray[Any], mask: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
        """`other` has the block's shape and type."""
        result = other.copy()
        self.on_access("load", pointers, mask, result)
        for region, lanes, offsets in self._resolve("load", pointers, mask, other.dtype):
            visit = self._visit("load", region, pointers, lanes, offsets * other.itemsize, False)
            self._order(visit, region, offsets, other.dtype, ("store", "atomic"))
            result[lanes] = region.elements(other.dtype)[offsets]
            self.launch.counts.update(elements_loaded=offsets.size, bytes_loaded=offsets.size * other.itemsize)
        return result

    def store(self, pointers: NDArray[Any], mask: NDArray[Any], block: NDArray[Any]) -> None:
        bits = np.dtype(f"u{block.itemsize}")
        self.on_access("store", pointers, mask, block)
        for region, lanes, offsets in self._resolve("store", pointers, mask, bits):
            elements, values = region.elements(bits), block.view(bits)[lanes]
            # Two programs may store the same value: either order gives the same result.
            changes = elements[offsets] != values
            visit = self._visit("store", region, pointers, lanes, offsets * bits.itemsize, changes)
            self._order(visit, region, offsets, bits, ("store", "atomic", "load"))
            elements[offsets] = values
            if (lost := elements[offsets] != values).any():
                element = region.name, int(offsets[lost.argmax()])
                what = f"{self._who()} stores different values to {region.name}[{element[1]}] at once."
                raise Fault("race", f"{what} Give each value of the block an offset of its own.", element)
            self.launch.counts.update(elements_stored=offsets.size, bytes_stored=offsets.size * bits.itemsize)

    def atomic(
        self, pointers: NDArray[Any], mask: NDArray[Any], old: NDArray[Any], combine: Any, accumulates: bool
    ) -> NDArray[Any]:
        """`combine(found, lanes)` gives the new values for those flat positions of the block. `old` is filled in."""
        self.on_access("atomic", pointers, mask, old)
        for region, lanes, offsets in self._resolve("atomic", pointers, mask, old.dtype):
            visit = self._visit("atomic", region, pointers, lanes, offsets * old.itemsize, True)
            self._order(visit, region, offsets, old.dtype, ("store", "load"))
            region.storage.accumulates |= accumulates
            self.launch.counts["atomics"] += offsets.size
            elements, positions = region.elements(old.dtype), np.flatnonzero(lanes)
            while offsets.size:  # lanes that share an element take turns
                turn = np.unique(offsets, return_index=True)[1]
                found = old.flat[positions[turn]] = elements[offsets[turn]]
                elements[offsets[turn]] = combine(found, positions[turn])
                offsets, positions = np.delete(offsets, turn), np.delete(positions, turn)
        self.ordered = True
        if pointers.size == 1:  # its result is shared among the threads
            self.threads.may_order()
        return old

    def _who(self, program: int | None = None) -> str:
        number, grid = self.program if program is None else program, self.launch.grid
        index = tuple(int(i) for i in np.unravel_index(number, grid, order="F"))
        return f"Program {index[0] if len(grid) == 1 else index}"

    def _resolve(
        self, op: str, pointers: NDArray[Any], mask: NDArray[Any], dtype: np.dtype[Any]
    ) -> list[tuple[Region, NDArray[np.bool_], NDArray[np.int64]]]:
        """For each tensor that the block points into: which lanes do, and their offsets, all within bounds."""
        mask = np.broadcast_to(mask, pointers.shape).astype(bool, copy=False)
        addresses = pointers.view(np.int64)
        active = addresses[mask]
        if not active.size:
            return []
        low, high = int(active.min()), int(active.max())
        if low >> _SPAN_BITS != high >> _SPAN_BITS:  # as after tl.where on two pointers
            owners = addresses >> _SPAN_BITS
            groups = [mask & (owners == owner) for owner in np.unique(owners[mask])]
            return [found for lanes in groups for found in self._resolve(op, pointers, lanes, dtype)]
        if not (region := self.region_of(low)):
            if not np.array_equal(found := self.to_pointers(addresses), pointers):  # it has been moved into one
                return self._resolve(op, found, mask, dtype)
            what = f"{self._who()} {_VERBS[op]} the address {low % 2**64:#x}, which lies in no tensor."
            raise Fault("out-of-bounds", f"{what} An address from data_ptr() is good only while its tensor is kept.")
        distances = active - region.base
        if low < region.base or high + dtype.itemsize > region.base + region.extent * region.itemsize:
            outside = (distances < 0) | (distances + dtype.itemsize > region.extent * region.itemsize)
            raise self._outside(op, region, distances[outside][0] // region.itemsize, mask)
        if region.own is not None and not (own := region.own[distances // region.itemsize]).all():
            raise self._outside(op, region, distances[own.argmin()] // region.itemsize, mask)
        if dtype.itemsize != region.itemsize and ((active | distances) % dtype.itemsize).any():
            raise Fault(
                "misaligned", f"{self._who()} {_VERBS[op]} {region.name} between two {dtype.itemsize}-byte steps."
            )
        if self.keep_accesses:
            offsets = (addresses - region.base) // region.itemsize
            self.launch.accesses.append(Access(self.program, op, region.name, offsets, mask))
        return [(region, mask, distances // dtype.itemsize)]

    def _outside(self, op: str, region: Region, offset: int, mask: NDArray[Any]) -> Fault:
        who, verb, element = self._who(), _VERBS[op], f"{region.name}[{offset}]"
        if 0 <= offset < region.extent:
            view = f"of shape {region.shape} and strides {region.strides}"
            what = f"{who} {verb} {element}, which lies in a gap of this view, {view}."
            advice = "Step from row to row by the stride, and mask the columns past the last."
        else:
            shape = f", of shape {region.shape}" if len(region.shape) > 1 else ""
            extent = f"{region.extent:,} element{'s' * (region.extent != 1)}"
            what = f"{who} {verb} {element}, but {region.name} spans {extent}{shape}."
            advice = "Give it a mask, and check the offsets." if mask.all() else "Check the mask and the offsets."
        if mask.ndim > 2 >= len(region.shape):
            advice += f" The pointers have the shape {mask.shape}: was None added to what was a column or row already?"
        return Fault("out-of-bounds", f"{what} {advice}", (region.name, int(offset)))

    def _visit(
        self, op: str, region: Region, pointers: NDArray[Any], lanes: NDArray[Any], steps: NDArray[Any], changes: Any
    ) -> Visit:
        """`steps` are in bytes."""
        return Visit(op, current_line(), pointers, lanes, (region.start + steps) // region.storage.itemsize, changes)

    def _order(
        self, visit: Visit, region: Region, offsets: NDArray[Any], dtype: np.dtype[Any], rivals: tuple[str, ...]
    ) -> None:
        """Programs run here in order, so an element's first toucher is either this program or a rival."""
        storage, op, elements = region.storage, visit.op, visit.elements
        matters, revisits = visit.changes if op == "store" else True, False
        for rival in rivals:
            if rival not in storage.first:
                continue
            first = storage.first[rival][elements]
            if dtype.itemsize < storage.itemsize:  # two accesses to one element may be to different bytes
                self.launch.unsettled |= bool((first != _NOBODY).any())
                continue
            revisits |= bool((first != _NOBODY).any())
            if (clash := (first < self.program) & matters).any():
                if self.ordered:
                    self.launch.unsettled = True
                    continue
                lane = clash.argmax()
                mine = f"{self._who()} {_VERBS[op]} {region.name}[{offsets[lane]}]"
                theirs = f"{self._who(int(first[lane])).lower()} {_VERBS[rival]} it"
                message = f"{mine}, and {theirs} in the same launch. {_RACE_ADVICE}"
                raise Fault("race", message, (region.name, int(offsets[lane])), int(first[lane]))
        if revisits and (found := self.threads.rival(storage, visit)):
            earlier, element = found
            offset = int(offsets[(elements == element).argmax()])
            mine = f"{self._who()} {_VERBS[op]} {region.name}[{offset}]"
            theirs = f"the same program {_VERBS[earlier.op]} it before, at line {earlier.line}"
            raise Fault("race", f"{mine}, and {theirs}. {_THREADS_ADVICE}", (region.name, offset), self.program)
        if dtype.itemsize >= storage.itemsize:
            self.threads.add(storage, visit)
        if op == "store" and "load" in storage.first and not storage.accumulates:
            fresh = storage.first["store"][elements] == _NOBODY if "store" in storage.first else True
            storage.accumulates = bool(((storage.first["load"][elements] != _NOBODY) & fresh & matters).any())
        storage.touched(op, elements, self.program)
