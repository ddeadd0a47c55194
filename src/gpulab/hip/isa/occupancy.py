"""How many waves a SIMD can hold, by the rules of LLVM's AMDGPU back end."""

from dataclasses import dataclass
from math import ceil

from gpulab.errors import GpulabError
from gpulab.machine.architectures import architecture

MAX_BLOCK_SIZE = 1024
# A block lives on one unit, whose SIMDs share its LDS: a CU on CDNA, and a WGP, which is two CUs, on RDNA.
SIMDS_PER_UNIT = 4
_BARRIERS_PER_CU = 16
_CDNA_SGPRS = 800  # of one SIMD. RDNA has enough for every wave.


@dataclass(frozen=True)
class Occupancy:
    limits: dict[str, int]  # the waves per SIMD that each resource would allow by itself
    blocks: int  # the whole blocks that one unit holds
    waves_in_whole_blocks: int  # per SIMD. It can be below the compiler's figure, which counts registers by the wave.

    @property
    def waves_per_simd(self) -> int:
        return min(self.limits.values())

    @property
    def limiter(self) -> str:
        """The first that binds, of "wave slots" (nothing is lost), "VGPRs", "SGPRs", "block size" and "LDS"."""
        return min(self.limits, key=self.limits.__getitem__)


def occupancy(arch: str, vgprs: int, lds_bytes: int = 0, block_size: int = 256, sgprs: int = 0) -> Occupancy:
    """Where blocks do not spread evenly over the SIMDs, this counts the fullest, as the compiler does."""
    card = architecture(arch)
    rdna = card.wave_size == 32
    for name, value, least, most in [
        ("vgprs", vgprs, 0, 256 if rdna else 512),
        ("lds_bytes", lds_bytes, 0, card.lds_bytes),
        ("block_size", block_size, 1, MAX_BLOCK_SIZE),
    ]:
        if not least <= value <= most:
            raise GpulabError(f"{name} is {value:,}, and {arch} allows {least} to {most:,}.")
    slots, cus = card.waves_per_simd, SIMDS_PER_UNIT // card.simds_per_cu
    waves_per_block = ceil(block_size / card.wave_size)

    def whole_blocks(waves_per_simd: int) -> int:
        return waves_per_simd * SIMDS_PER_UNIT // waves_per_block

    def waves(blocks: int) -> int:
        return min(slots, ceil(blocks * waves_per_block / SIMDS_PER_UNIT))

    # A block of several waves needs one of the unit's barriers.
    by_size = whole_blocks(slots) if waves_per_block == 1 else min(whole_blocks(slots), cus * _BARRIERS_PER_CU)
    by_lds = cus * card.lds_bytes // max(lds_bytes, 1)
    by_vgprs = min(slots, card.vgprs_per_lane // (ceil(max(vgprs, 1) / card.vgpr_granule) * card.vgpr_granule))
    by_sgprs = slots if rdna else min(slots, _CDNA_SGPRS // max(sgprs, 1))
    limits = {
        "wave slots": slots,
        "VGPRs": by_vgprs,
        "SGPRs": by_sgprs,
        "block size": waves(by_size),
        "LDS": waves(by_lds),
    }
    blocks = min(by_size, by_lds, whole_blocks(min(by_vgprs, by_sgprs)))
    return Occupancy(limits, blocks, waves(blocks))
